"""Linux only. Landlock limits the files that a process can open, and seccomp what else it can ask for."""

import ctypes
import errno
import fcntl
import mimetypes
import os
import socket
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyseccomp as seccomp
from landlock import FSAccess, Ruleset, SyscallError, landlock_abi_version

SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/etc/ld.so.cache",
    *mimetypes.knownfiles,
    *zoneinfo.TZPATH,
)
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom")
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
CLONE_THREAD = 0x10000
FIRST_ABI_WITH_REFER, FIRST_ABI_WITH_TRUNCATE = 2, 3
# Enough to compute, import and use the scratch folder. Not sockets, programs, signals to others,
# debugging, mounts, or changing a file's owner, mode or times.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync fdatasync
    open openat stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk mmap munmap mremap mprotect madvise mbind futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname sendto recvfrom
    getpid gettid getuid geteuid getgid getegid getrandom getrusage getrlimit uname sysinfo exit exit_group
"""
# Not F_SETOWN, which could aim a signal at another process.
FCNTL_COMMANDS = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_GETLK")
FIONBIO, FIOCLEX = 0x5421, 0x5451
SOCKET_TYPE = 0xF


class Confinement:
    """Prepared once, and applied in each forked child."""

    def __init__(self, readable: Sequence[str], hidden: Sequence[str], fallback_user: int | None) -> None:
        _clear_errno()
        # joblib reads this on import. scikit-learn's `n_jobs` then does not try to start processes.
        os.environ["JOBLIB_MULTIPROCESSING"] = "0"
        self._user = None
        try:
            self._abi = landlock_abi_version()
        except SyscallError:
            if fallback_user is None or os.geteuid() != 0:
                raise
            self._abi, self._user = 0, fallback_user
            for path in filter(Path.exists, map(Path, hidden)):
                path.chmod(0o700)
        libraries = [entry for entry in sys.path if Path(entry).name in LIBRARY_FOLDERS]
        python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]
        roots = {Path(path).resolve() for path in (*SYSTEM, *DEVICES, *python, *libraries, *readable)}
        secret = {Path(path).resolve() for path in hidden}
        self._rules = dict(rule for root in roots for rule in _rules(root, secret))
        self._calls = self._system_calls()

    def apply(self, scratch: Path) -> None:
        if self._user is None:
            self._limit_files(scratch)
        else:
            _become(self._user, scratch)
        for name in ("kill", "tgkill"):
            self._calls.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
        self._calls.load()

    def _limit_files(self, scratch: Path) -> None:
        _clear_errno()
        files = Ruleset()
        for path, access in self._rules.items():
            files.allow(path, rules=access)
        files.allow(os.devnull, rules=FSAccess.WRITE_FILE)
        making = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
        if self._abi >= FIRST_ABI_WITH_REFER:
            making |= FSAccess.REFER  # to move a file from one of its folders to another
        files.allow(scratch, rules=FSAccess.all_file() | FSAccess.READ_DIR | making)
        files.apply()

    def _system_calls(self) -> seccomp.SyscallFilter:
        calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

        def allow(name: str, *conditions: seccomp.Arg) -> None:
            calls.add_rule(seccomp.ALLOW, name, *conditions)

        flags = {"open": 1, "openat": 2}
        for name in SYSTEM_CALLS.split():
            if name in flags and self._abi < FIRST_ABI_WITH_TRUNCATE:
                # An older Landlock lets a file that may only be read be emptied as it is opened.
                for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
                    allow(name, seccomp.Arg(flags[name], seccomp.MASKED_EQ, mask, value))
            else:
                allow(name)
        for command in FCNTL_COMMANDS:
            allow("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, command)))
        # SQLite needs locks. They succeed without being taken, so that none can hold up another process.
        for locking in (fcntl.F_SETLK, fcntl.F_SETLKW):
            calls.add_rule(seccomp.ERRNO(0), "fcntl", seccomp.Arg(1, seccomp.EQ, locking))
        for request in (FIONBIO, FIOCLEX):
            allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
        # asyncio needs a pair of stream sockets. A datagram socket is refused: it could send to any address.
        is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM)
        allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), is_stream)
        allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # to read its own
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
        # A filter cannot see clone3's flags. This answer makes the C library use clone.
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
        return calls


def _become(user: int, scratch: Path) -> None:
    """Without Landlock, file modes keep another user from what is hidden, and from writing elsewhere."""
    scratch.parent.chmod(0o711)
    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    # Fail now if this user cannot read the libraries, or else every answer that imports one would fail.
    for library in (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), Path(__file__).parent):
        next(Path(library).iterdir())


def _rules(path: Path, hidden: set[Path]) -> Iterator[tuple[str, FSAccess]]:
    """Landlock can only allow, so a folder with something hidden in it is allowed entry by entry."""
    if path in hidden or not os.path.exists(path):  # noqa: PTH110 - false too where access is denied
        return
    if not path.is_dir():
        yield str(path), FSAccess.READ_FILE
    elif not any(secret.is_relative_to(path) and secret.exists() for secret in hidden):
        yield str(path), FSAccess.READ_FILE | FSAccess.READ_DIR
    else:
        yield str(path), FSAccess.READ_DIR  # importing lists folders
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _rules(entry, hidden)


def _clear_errno() -> None:
    """The landlock package takes any errno for a failure, even one left by an earlier call."""
    ctypes.set_errno(0)
