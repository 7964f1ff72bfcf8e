"""The connection between the page and a kernel, in the course's JupyterLab."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class UndelayedConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    TCP would hold an explorer's picture until the browser acknowledges the small message before it, and now
    and then the browser waits 40 ms or more to do so.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
