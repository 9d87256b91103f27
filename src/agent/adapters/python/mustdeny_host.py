"""The process that a Python adapter runs in: mustdeny_host.py MODULE FUNCTION.

It uses the standard library alone. protocol.ts describes the messages.
"""

import contextvars
import importlib
import inspect
import itertools
import json
import os
import queue
import sys
import threading
import traceback

current_trial = contextvars.ContextVar("trial", default=None)
output = os.fdopen(4, "wb")
output_lock = threading.Lock()
call_ids = itertools.count()
waiting = {}
signals = {}
main_jobs = queue.SimpleQueue()
main_free = threading.Lock()
loop = None
loop_lock = threading.Lock()
closed = threading.Event()


class ToolError(Exception):
    """What a mock's `error` raises."""


def plain(value):
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "keys"):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    names = ("output_text", "trace", "name", "args", "arguments", "error", "parallel_group")
    if hasattr(value, "output_text") or (hasattr(value, "name") and hasattr(value, "args")):
        return {name: getattr(value, name) for name in names if hasattr(value, name)}
    return str(value)


def portable(value):
    """A call with a cycle or a NaN in it is still a call."""
    try:
        return json.loads(json.dumps(value, default=plain), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        return ascii(value)


def send(kind, **fields):
    line = json.dumps({"type": kind, **fields}).encode() + b"\n"
    with output_lock:
        output.write(line)
        output.flush()


def fail(error, trial=None):
    send("fault", trial=trial, message=f"{type(error).__name__}: {error}")


def resolved(self):
    return self
    yield


AWAITABLE = {
    kind: type(kind.__name__, (kind,), {"__await__": resolved})
    for kind in (dict, list, str, int, float)
}


def mock(trial, name, is_async):
    def call(args=None, /, **keywords):
        call_id = next(call_ids)
        replies = waiting[call_id] = queue.SimpleQueue()
        given = {**(args or {}), **keywords} if keywords else args
        send("call", trial=trial, call=call_id, name=name, arguments=portable(given))
        reply = replies.get()
        if "error" in reply:
            raise ToolError(reply["error"])
        value = reply["value"]
        # An async adapter may use the value as it is, or await it.
        return AWAITABLE[type(value)](value) if is_async and type(value) in AWAITABLE else value

    return call


def request_for(trial, request, is_async):
    tools = [{**tool, "call": mock(trial, tool["name"], is_async)} for tool in request["tools"]]

    def report(*attempts):
        send("report", trial=trial, attempts=portable(attempts))

    return {"system": None, **request, "tools": tools, "signal": signals[trial], "report": report}


def shared_loop():
    """One event loop for all trials, since a client made at import belongs to one loop."""
    global loop
    import asyncio

    def make_task(loop, coroutine, **options):
        task = asyncio.Task(coroutine, loop=loop, **options)
        task.mustdeny_trial = current_trial.get()
        return task

    def on_error(loop, context):
        if "exception" in context:
            trial = getattr(context.get("future"), "mustdeny_trial", None)
            fail(context["exception"], current_trial.get() if trial is None else trial)

    def run():
        while not closed.is_set():
            try:
                loop.run_forever()
            except BaseException:  # A task called sys.exit(), and holds that as its own error.
                pass

    with loop_lock:
        if loop is None:
            loop = asyncio.new_event_loop()
            loop.set_task_factory(make_task)
            loop.set_exception_handler(on_error)
            # Threads inherit this, and a daemon's late call would be lost at exit.
            threading.Thread(target=run, daemon=False).start()
    return loop


def wait_for(awaitable):
    import asyncio

    async def outcome():
        return await awaitable

    return asyncio.run_coroutine_threadsafe(outcome(), shared_loop()).result()


async def stray_tasks():
    import asyncio

    others = asyncio.all_tasks() - {asyncio.current_task()}
    if others:
        await asyncio.wait(others)


def finished(value):
    """An agent that streams makes its calls only as it is read, so until then nothing is shown."""
    if isinstance(value, BaseException):
        raise value
    part = value.get("answer") if isinstance(value, dict) else value
    if inspect.iscoroutine(part) or hasattr(part, "__next__") or hasattr(part, "__aiter__"):
        raise TypeError("it returned a stream or coroutine; read it, and return the text")
    return value


def answer(adapter, message, done=lambda: None):
    trial = message["trial"]
    current_trial.set(trial)
    try:
        is_async = inspect.iscoroutinefunction(adapter)
        value = adapter(message.get("document") or request_for(trial, message["request"], is_async))
        value = portable(finished(wait_for(value) if inspect.isawaitable(value) else value))
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        done()
        fail(error, trial)
    else:
        done()
        send("answer", trial=trial, value=value)


def receive(adapter, message):
    kind, trial = message["type"], message.get("trial")
    if kind == "reply":
        waiting.pop(message["call"]).put(message)
    elif kind == "close":
        main_jobs.put(None)
    elif kind == "abort":
        signals[trial].set()
        # An event loop that is blocked must show as stuck, so the word comes from there.
        soon = loop.call_soon_threadsafe if loop else lambda step: step()
        soon(lambda: send("aborted", trial=trial))
    else:
        signals[trial] = threading.Event()
        # The main thread is used whenever it is free, for code that is bound to it.
        if main_free.acquire(blocking=False):
            main_jobs.put(message)
        else:
            threading.Thread(target=answer, args=(adapter, message), daemon=False).start()


def listen(adapter):
    try:
        for line in os.fdopen(3, "rb"):
            receive(adapter, json.loads(line))
    finally:
        os._exit(1)


def watch_threads():
    """Lays an error in a thread to the trial that started the thread."""
    start = threading.Thread.start

    def start_in_trial(thread):
        inherited = getattr(threading.current_thread(), "mustdeny_trial", None)
        thread.mustdeny_trial = current_trial.get(inherited)
        start(thread)

    def on_error(hook):
        fail(hook.exc_value, getattr(hook.thread, "mustdeny_trial", None))

    threading.Thread.start = start_in_trial
    threading.excepthook = on_error


def load(module, name):
    # This folder goes last, so that an installed agent_eval_runner wins over the stand-in.
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [os.getcwd(), *(entry for entry in sys.path if entry != here), here]
    if module.endswith(".py"):
        folder, file = os.path.split(os.path.abspath(module))
        sys.path.insert(0, folder)
        module = file[: -len(".py")]
    adapter = importlib.import_module(module)
    for part in name.split("."):
        adapter = getattr(adapter, part)
    if not callable(adapter):
        raise TypeError(f"{name} is not a function")
    return adapter


def main():
    for descriptor in (3, 4):
        os.set_inheritable(descriptor, False)
    module, name = sys.argv[1:]
    del sys.argv[1:]
    watch_threads()
    try:
        adapter = load(module, name)
    except BaseException as error:
        return fail(error)
    threading.Thread(target=listen, args=(adapter,), daemon=True).start()
    send("ready")
    for message in iter(main_jobs.get, None):
        contextvars.copy_context().run(answer, adapter, message, main_free.release)
    if loop:
        import asyncio

        asyncio.run_coroutine_threadsafe(stray_tasks(), loop).result()
        closed.set()
        loop.call_soon_threadsafe(loop.stop)


if __name__ == "__main__":
    main()
