"""Hosted and local models through LiteLLM, each by the route that keeps its replies whole."""

from collections.abc import Callable

from veriharness import Model, ModelOptions, hookimpl
from veriharness_plugins.models.chat import ChatModel
from veriharness_plugins.models.claude import ClaudeModel
from veriharness_plugins.models.endpoints import Endpoint, Route, find_endpoint
from veriharness_plugins.models.responses import ResponsesModel

ROUTES: dict[Route, Callable[[str, Endpoint, ModelOptions], Model]] = {
    "chat": ChatModel,
    "messages": ClaudeModel,
    "responses": ResponsesModel,
}


@hookimpl(trylast=True)
def veriharness_model(name: str, options: ModelOptions) -> Model:
    endpoint = find_endpoint(name, options.api_base)
    return ROUTES[endpoint.route](name, endpoint, options)
