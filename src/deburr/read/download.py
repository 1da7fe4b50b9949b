"""The body of an HTTP or HTTPS URL as a stream."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import responses
from typing import Any

import requests
import urllib3

TIMEOUT = 60  # seconds in which the server sends nothing


class _Body(io.RawIOBase):
    """A response's body, whose faults are raised in plain words."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _in_plain_words():
            return int(self._stream.readinto(buffer))


@contextmanager
def download(url: str) -> Iterator[io.RawIOBase]:
    """Stream a URL's content with one request. Raises OSError, on reading too, without the URL."""
    with _in_plain_words():
        headers = {"Accept-Encoding": "gzip"}
        response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT)
    with response:
        if (status := response.status_code) != HTTPStatus.OK:
            raise OSError(f"the server answers {status} {responses.get(status, '')}".strip())
        yield _Body(_decoded(response))


def _decoded(response: requests.Response) -> Any:
    coding = response.headers.get("Content-Encoding", "").lower()
    if coding in ("gzip", "x-gzip"):
        return gzip.GzipFile(fileobj=response.raw)  # urllib3's decoder would miss a cut-off end
    response.raw.decode_content = True
    return response.raw


@contextmanager
def _in_plain_words() -> Iterator[None]:
    """The libraries' own messages quote the URL, secrets included."""
    try:
        yield
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise OSError(f"timed out: the server sent nothing for {TIMEOUT} seconds") from None
    except (EOFError, urllib3.exceptions.ProtocolError):
        raise OSError("the download was cut off") from None
    except requests.TooManyRedirects:
        raise OSError("the server redirects without end") from None
    except requests.ConnectionError as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise OSError(f"no connection: {getattr(cause, 'strerror', None) or cause}") from None
    except ValueError:
        raise OSError("this is not a valid URL") from None
