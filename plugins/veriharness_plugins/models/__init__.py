"""Hosted and local models through LiteLLM, each by the route that keeps its replies whole."""

from __future__ import annotations

from typing import TYPE_CHECKING

from veriharness import hookimpl

if TYPE_CHECKING:
    from veriharness import Model, ModelOptions


@hookimpl(trylast=True)
def veriharness_model(name: str, options: ModelOptions) -> Model:
    # Imported here, so that commands which need no model start quickly.
    from veriharness_plugins.models.chat import ChatModel
    from veriharness_plugins.models.claude import ClaudeModel
    from veriharness_plugins.models.endpoints import find_endpoint
    from veriharness_plugins.models.responses import ResponsesModel

    endpoint = find_endpoint(name, options.api_base)
    if endpoint.route == "messages":
        return ClaudeModel(name, endpoint, options)
    return (ResponsesModel if endpoint.route == "responses" else ChatModel)(name, endpoint, options)
