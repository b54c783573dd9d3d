"""Writes a pytest session's results as a journal (see ../journal.cjs).

pytest finds this plugin by its entry point. Named in PYTEST_PLUGINS instead, it would
crash every pytest whose PYTHONPATH the command had replaced.
"""

import json
import os
import time

import pytest

HOOKS = "SPOKES_TEST_HOOKS"
MESSAGE_LIMIT = 1900
RUNS_NO_TESTS = ("collectonly", "showfixtures", "show_fixtures_per_test", "setuponly", "setupplan", "cacheshow")


class Journal:
    def __init__(self, root):
        self.root = str(root)
        # Whatever starts from here on belongs to a test, or is an xdist worker that reports to this process.
        self.hooks = os.environ.pop(HOOKS)
        name = "%d-%d-%d" % (time.time() * 1000, os.getpid(), time.monotonic() * 1e9)
        self.file = open(os.path.join(self.hooks, "journals", name), "x", buffering=1)
        self.running = {}
        self.finished = 0
        self.write(runner="pytest")

    def write(self, **record):
        self.file.write(json.dumps(record) + "\n")

    def test(self, nodeid, status, message=""):
        path, _, name = nodeid.partition("::")
        # A traceback has its cause at the end.
        test = {"names": [name] if name else [], "status": status, "message": message[-MESSAGE_LIMIT:]}
        if path:
            test["file"] = os.path.join(self.root, path)
        self.write(test=test)

    def end(self):
        self.write(end={})
        self.file.close()
        os.environ[HOOKS] = self.hooks

    def pytest_collectreport(self, report):
        if not report.passed:
            self.test(report.nodeid, report.outcome, report.longreprtext)

    def pytest_runtest_logreport(self, report):
        status, _ = self.running.get(report.nodeid, (None, ""))
        if report.outcome == "rerun":
            self.running.pop(report.nodeid, None)
        elif status != "failed" and (report.when == "call" or not report.passed):
            self.running[report.nodeid] = (report.outcome, report.longreprtext)

    def pytest_runtest_logfinish(self, nodeid):
        self.finished += 1
        if nodeid in self.running:
            self.test(nodeid, *self.running.pop(nodeid))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session, exitstatus):
        for nodeid, result in self.running.items():
            self.test(nodeid, *result)
        left = session.testscollected - self.finished
        if exitstatus == 0 and left > 0:
            self.test("::pytest: ended early", "failed", "%d of the collected tests did not run." % left)
        self.end()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if HOOKS in os.environ and hasattr(error, "path"):
        journal = Journal(early_config.rootdir)
        journal.test(str(error.path), "failed", str(error))
        journal.end()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    config = session.config
    if HOOKS in os.environ and not any(getattr(config.option, option, None) for option in RUNS_NO_TESTS):
        config.pluginmanager.register(Journal(config.rootdir))
