from veriharness.cli.output import AsJson, load_registry, show_json, show_rows


def plugins(as_json: AsJson = False) -> None:
    """List the installed plugins, and what each gives."""
    registry = load_registry()
    gifts = registry.gifts_by_plugin()
    if as_json:
        show_json({"plugins": gifts, "warnings": registry.warnings})
    else:
        show_rows(
            [
                (plugin, hook, ", ".join(names))
                for plugin, hooks in gifts.items()
                for hook, names in hooks.items()
            ]
        )
