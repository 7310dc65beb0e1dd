"""Stands in for the `spaces` package, with its rules: a forked worker, pickles both ways, and no error messages."""

import inspect
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

assert "torch" not in sys.modules, "spaces must be imported before torch"


def gradio_auto_wrap(function):
    return function


def GPU(duration):
    def decorate(function):
        streams = inspect.isgeneratorfunction(function)

        def work(arguments, sender):
            result = function(*pickle.loads(arguments))
            for item in result if streams else [result]:
                sender.send(("item", item))
            sender.send(("end", None))

        def in_child(*arguments):
            ThreadPoolExecutor().submit(work, *arguments).result()
            os._exit(0)

        def results(*arguments):
            assert 0 < (duration(*arguments) if callable(duration) else duration) <= 120
            with open(os.environ["GPU_CALLS"], "a") as log:
                print(function.__name__, file=log)
            receiver, sender = multiprocessing.Pipe(duplex=False)
            multiprocessing.get_context("fork").Process(target=in_child, args=(pickle.dumps(arguments), sender)).start()
            sender.close()
            while (message := receiver.recv())[0] == "item":
                yield message[1]

        return results if streams else lambda *arguments: list(results(*arguments)).pop()

    return decorate
