-- What the record adds to nbgrader's gradebook. Times are ISO 8601 with their offset; lists and objects are JSON.
-- `notebook` is a notebook's unique name: "week3", or "ps1/problem1" where it differs from its assignment's.
-- This file also runs when an older folder is upgraded, which adds the tables that it lacks.

-- format; revision; timezone, for new assignments; unfinished, the source of a `course grade` under way.
CREATE TABLE IF NOT EXISTS course_setting (name TEXT PRIMARY KEY, value NOT NULL);
-- The due date is in nbgrader's `assignment`. `zone` is empty for this computer's, and NULL for the course's.
CREATE TABLE IF NOT EXISTS course_terms (
    assignment TEXT PRIMARY KEY, percent_per_day REAL NOT NULL DEFAULT 0, zone TEXT);
-- `source` is a digest of the source's tests and points, and `basis` of all that scoring depends on but the attempt.
CREATE TABLE IF NOT EXISTS course_notebook (
    notebook TEXT PRIMARY KEY, assignment TEXT NOT NULL, stem TEXT NOT NULL, source TEXT NOT NULL,
    basis TEXT NOT NULL DEFAULT '');
CREATE TABLE IF NOT EXISTS course_part (
    notebook TEXT, part TEXT, max_score REAL NOT NULL, grade_cell TEXT NOT NULL, comment_cell TEXT NOT NULL,
    PRIMARY KEY (notebook, part));

-- The facts: what downloads and sheets said (facts.py). `students` and `is_foreign` are derived.
CREATE TABLE IF NOT EXISTS course_receipt (id TEXT PRIMARY KEY, notebook TEXT NOT NULL, said TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_sheet (
    digest TEXT PRIMARY KEY, file_name TEXT NOT NULL, saved REAL NOT NULL, students TEXT NOT NULL DEFAULT '',
    said TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_sheet_use (
    sheet TEXT, assignment TEXT, purpose TEXT, is_foreign INTEGER, PRIMARY KEY (sheet, assignment, purpose));
-- What the instructor said: of two ids (joining.py), and in an extension. `person` is an id, if one was known.
CREATE TABLE IF NOT EXISTS course_answer_on_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, one TEXT NOT NULL, other TEXT NOT NULL, is_same INTEGER NOT NULL,
    who TEXT NOT NULL, time TEXT NOT NULL, replaced_by INTEGER);
CREATE TABLE IF NOT EXISTS course_grant (
    id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, person TEXT NOT NULL, name TEXT NOT NULL, until TEXT NOT NULL);
-- A manual mark that another displaced when people were joined. It counts again if they are parted.
CREATE TABLE IF NOT EXISTS course_shelved_mark (receipt TEXT, part TEXT, mark TEXT NOT NULL, PRIMARY KEY (receipt, part));

-- Derived from those (deriving.py), as are the rows of course_entry and course_attempt.
CREATE TABLE IF NOT EXISTS course_person (student TEXT PRIMARY KEY, name TEXT NOT NULL, ids TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_question (student TEXT NOT NULL, other TEXT NOT NULL, why TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_team (assignment TEXT, author TEXT, members TEXT NOT NULL, PRIMARY KEY (assignment, author));
CREATE TABLE IF NOT EXISTS course_extension (assignment TEXT, student TEXT, until TEXT NOT NULL, PRIMARY KEY (assignment, student));
-- One for each student who handed in a notebook or should have. `chosen` is the attempt that the instructor chose
-- when `chosen_among` was the newest. `shown` is the attempt that nbgrader's tables hold.
CREATE TABLE IF NOT EXISTS course_entry (
    notebook TEXT, student TEXT, lms_id TEXT NOT NULL, chosen INTEGER, chosen_among INTEGER, shown INTEGER,
    why_missing TEXT, PRIMARY KEY (notebook, student));
-- See attempts.Attempt.
CREATE TABLE IF NOT EXISTS course_attempt (
    id INTEGER PRIMARY KEY, notebook TEXT NOT NULL, student TEXT NOT NULL, digest TEXT NOT NULL,
    upload TEXT NOT NULL, scored TEXT, UNIQUE (notebook, student, digest));

-- Doubts that only a look at the whole class raises.
CREATE TABLE IF NOT EXISTS course_doubt (notebook TEXT, student TEXT, attempt INTEGER, topic TEXT, doubt TEXT);
-- Manual marks. They are also in nbgrader's `grade` and `comment`, where formgrader may change them.
-- `attempt` is the one that the mark was given for, and `is_flagged` says that formgrader was told to ask again.
CREATE TABLE IF NOT EXISTS course_mark (
    notebook TEXT, student TEXT, part TEXT, score REAL, comment TEXT NOT NULL, extra_credit REAL NOT NULL,
    attempt INTEGER, who TEXT NOT NULL, time TEXT NOT NULL, detail TEXT NOT NULL,
    is_flagged INTEGER NOT NULL DEFAULT 0, out_of REAL, PRIMARY KEY (notebook, student, part));
CREATE TABLE IF NOT EXISTS course_settled (notebook TEXT, student TEXT, doubt TEXT, PRIMARY KEY (notebook, student, doubt));
CREATE TABLE IF NOT EXISTS course_history (
    id INTEGER PRIMARY KEY, notebook TEXT NOT NULL, student TEXT NOT NULL, part TEXT NOT NULL, time TEXT NOT NULL,
    who TEXT NOT NULL, what TEXT NOT NULL, value TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS course_history_by_student ON course_history (notebook, student);
-- Digests of the sources and releases that the grader wrote, by which it tells them from the instructor's own.
CREATE TABLE IF NOT EXISTS course_generated (digest TEXT PRIMARY KEY);
-- See rubrics.py, groups.py and markers.py. `items` is a list of [id, text, points].
CREATE TABLE IF NOT EXISTS course_rubric (
    notebook TEXT, part TEXT, out_of REAL NOT NULL, items TEXT NOT NULL, PRIMARY KEY (notebook, part));
CREATE TABLE IF NOT EXISTS course_group (
    notebook TEXT, part TEXT, name TEXT, share REAL NOT NULL, comment TEXT NOT NULL, who TEXT NOT NULL,
    PRIMARY KEY (notebook, part, name));
CREATE TABLE IF NOT EXISTS course_marker (name TEXT PRIMARY KEY, token TEXT NOT NULL);
-- What each marker has done on the marking page, for Undo. See marking/undo.py.
CREATE TABLE IF NOT EXISTS course_action (
    id INTEGER PRIMARY KEY, marker TEXT NOT NULL, kind TEXT NOT NULL, fields TEXT NOT NULL);
-- See source_tests.py.
CREATE TABLE IF NOT EXISTS course_source_test (
    notebook TEXT, part TEXT, error TEXT NOT NULL, decision TEXT NOT NULL, PRIMARY KEY (notebook, part));
