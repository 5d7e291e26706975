import os

from veriharness.cli import settings
from veriharness.cli.output import AsJson, complain
from veriharness.cli.verify import ApiBases, Image, Models, Out, Sandboxes
from veriharness.defaults import MODEL_VARIABLE
from veriharness.interfaces.model import ModelOptions
from veriharness.shipped import data_path


def demo(
    out: Out = None,
    model: Models = None,
    api_base: ApiBases = None,
    sandbox: Sandboxes = None,
    image: Image = None,
    as_json: AsJson = False,
) -> None:
    """Verify the revenue example: live if a model is set, else from recorded turns."""
    from veriharness.cli.running import run_and_report

    example = data_path("docs", "examples", "revenue")
    models = settings.aliased("--model", model)
    is_live = bool(models or api_base or os.environ.get(MODEL_VARIABLE))
    complain(
        f"Three agents each wrote a memo on one company's revenue, and they disagree. Their files: {example}"
    )
    if not is_live:
        complain(
            "No model is set, so this replays recorded, model-written turns. Every command still runs in the "
            "sandbox, every quote is checked and the memo is really edited. Add --model for a live run.\n"
        )
    run_and_report(
        task=example,
        out=out,
        protocol="full",
        model=models,
        model_options=settings.model_options(models, ModelOptions(), api_base, None),
        sandbox=settings.aliased("--sandbox", sandbox),
        image=image,
        replay=None if is_live else example / "recording",
        as_json=as_json,
    )
