"""The dashboard opens only under loopback's own names."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.mark.parametrize(("host", "status"), [("localhost", 101), ("elsewhere.test", 403)])
def test_a_session_needs_a_loopback_host_header(dashboard, host, status):
    connection = HTTPConnection(urlsplit(dashboard).netloc)
    connection.request("GET", "/_stcore/stream", headers=UPGRADE | {"Host": host})
    assert connection.getresponse().status == status
    connection.close()
