"""OpenTelemetry spans. Without an endpoint, nothing is imported and nothing is sent."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from synergy.errors import WaitingError
from synergy.settings import Settings

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

Attributes = dict[str, str | int | bool]

_SECONDS = 3
_providers: list["TracerProvider"] = []


@contextmanager
def span(settings: Settings, name: str, attributes: Attributes) -> Iterator[Attributes]:
    """The block can add attributes. Of an error only the type is sent, as its text may quote."""
    endpoint = settings.otlp_endpoint
    if not (provider := endpoint and _provider(endpoint, settings.otlp_headers)):
        yield attributes
        return
    from opentelemetry.trace import StatusCode

    with provider.get_tracer("synergy").start_as_current_span(
        name, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield attributes
        except WaitingError:
            raise
        except Exception as error:
            attributes["error.type"] = type(error).__name__
            raise
        finally:
            current.set_attributes(attributes)
            if "error.type" in attributes:
                current.set_status(StatusCode.ERROR)


def flush() -> None:
    for provider in _providers:
        provider.force_flush(1000 * _SECONDS)


@cache
def _provider(endpoint: str, headers: str | None) -> "TracerProvider | None":
    """Our own, not the global one, so that no dependency's spans go out through it."""
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.util.re import parse_env_headers
    except ImportError:
        logging.getLogger(__name__).warning(
            "No spans are sent: install the `otel` extra, or unset the OpenTelemetry endpoint."
        )
        return None
    resource = Resource.create({"service.name": "synergy"}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource)
    sent = dict(parse_env_headers(headers or "", liberal=True))
    exporter = OTLPSpanExporter(endpoint, headers=sent, timeout=_SECONDS)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    _providers.append(provider)
    return provider
