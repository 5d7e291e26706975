"""New processes that start warm. Importing LiteLLM takes seconds, so a fork server does it once for all."""

import multiprocessing
import os


def start(target, *arguments):
    """Call `target` in a new process that has this one's environment."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tests.support.warm"])
    process = processes.Process(target=_call, args=(dict(os.environ), target, arguments))
    process.start()
    return process


def finish(process):
    process.join(240)
    process.kill()
    return process.exitcode


def _call(environment, target, arguments):
    os.environ.clear()
    os.environ.update(environment)
    target(*arguments)
