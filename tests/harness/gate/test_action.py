"""The action's shell steps, run as action.yml wires them, in clones like those of a runner."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import ROOT
from support.repositories import Project, git

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["name"]: step for step in ACTION["runs"]["steps"]}
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Job:
    def __init__(self, project, ref):
        self.temp = project.folder.with_name("runner temp")
        self.workspace, self.action = self.temp / "workspace", self.temp / "action"
        self.workspace.mkdir(parents=True)
        git(self.workspace, "init")
        git(self.workspace, "remote", "add", "origin", project.folder.as_uri())
        git(self.workspace, "fetch", "--depth=1", "--no-tags", "origin", ref)
        git(self.workspace, "checkout", "--detach", "FETCH_HEAD")
        shutil.copytree(ROOT / "scripts", self.action / "scripts")
        script(self.action / ".venv/bin/python", f'exec {shlex.quote(sys.executable)} "$@"')
        self.context = {
            f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()
        }
        self.context |= {"inputs.token": "s3cret", "runner.temp": str(self.temp)}
        self.environment = os.environ | {
            "PATH": f"{self.temp}/bin:{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_SERVER_URL": "https://forge.invalid",
            "GITHUB_SHA": git(self.workspace, "rev-parse", "HEAD"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "RUNNER_TEMP": str(self.temp),
        }

    def _evaluate(self, expression):
        values = (self.context.get(name.strip()) for name in expression[1].split("||"))
        return next(filter(None, values), "")

    def step(self, name, status=0):
        """Return the step's outputs."""
        step, output = STEPS[name], Path(self.environment["GITHUB_OUTPUT"])
        output.write_text("")
        own = {k: re.sub(r"\$\{\{(.*?)\}\}", self._evaluate, v) for k, v in step["env"].items()}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace,
            env=self.environment | own,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        self.log = done.stdout
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        self.context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        return outputs


@pytest.fixture(scope="module")
def history(new_lab):
    """tagged - fork - tip on main; topic, two commits after fork; and their trial merge."""
    project = Project(new_lab())
    commits = {"tagged": project.git("rev-parse", "HEAD")}
    project.git("tag", "v1")
    commits["fork"] = project.commit()
    project.git("checkout", "-b", "topic")
    project.loops(steady=1000, tuned=1100)
    commits["draft"], commits["topic"] = project.commit(), project.commit()
    project.git("checkout", "main")
    project.write("README", "words")
    commits["tip"] = project.commit()
    project.git("checkout", "-b", "merge")
    project.git("merge", "--no-edit", "topic")
    return project, commits


@pytest.fixture
def start(history):
    yield lambda ref: Job(history[0], ref)
    shutil.rmtree(history[0].folder.with_name("runner temp"))


@pytest.mark.parametrize(
    ("ref", "context", "expected"),
    [
        ("merge", {"github.event.pull_request.base.sha": "fork"}, "tip"),
        ("topic", {"github.event.pull_request.base.sha": "tip"}, "fork"),
        ("merge", {"github.event.merge_group.base_sha": "tip"}, "tip"),
        ("topic", {"github.event.before": "fork"}, "fork"),
        ("topic", {"github.event.before": "0" * 40}, "draft"),
        ("topic", {"github.event.before": "12ab" * 10}, "draft"),
        ("topic", {"inputs.base": "last-tag"}, "tagged"),
        ("topic", {"inputs.base": "origin/main"}, "tip"),
        ("topic", {"inputs.base": "v1"}, "tagged"),
        ("topic", {"inputs.base": "HEAD~2"}, "fork"),
        ("v1", {}, None),
    ],
)
def test_the_base_is_found_from_a_shallow_clone(history, start, ref, context, expected):
    commits, job = history[1], start(ref)
    job.context |= {name: commits.get(value, value) for name, value in context.items()}
    assert job.step("Find the base").get("commit") == commits.get(expected)
    if expected:
        assert "loops" in git(job.workspace, "ls-tree", commits[expected])
    assert "extraheader" not in (job.workspace / ".git/config").read_text()


def test_a_base_that_is_not_there_is_an_error_and_stays_text(start):
    job = start("topic")
    job.context["inputs.base"] = "--upload-pack=touch made; $(touch made)"
    assert job.step("Find the base", status=2) == {}
    assert not (job.workspace / "made").exists()


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
@pytest.mark.long
def test_a_slower_pull_request_fails_and_an_undecided_one_only_warns(history, start):
    job = start("merge")
    job.context["github.event.pull_request.base.sha"] = history[1]["tip"]
    job.step("Find the base")
    job.context |= {"inputs.metric": "instructions", "inputs.only": "\n*/tuned spin batch=2\n"}
    outputs = job.step("Check and measure", status=3)
    assert outputs["verdict"] == "slower" and "::error::" in job.log
    assert Path(outputs["results"], "junit.xml").exists()
    assert "toyloop/tuned spin batch=2" in (job.temp / "summary").read_text()

    job.context |= {"inputs.metric": "time", "inputs.budget": "1us"}
    assert job.step("Check and measure")["verdict"] == "inconclusive"
    assert "::warning::" in job.log
    job.context["inputs.on-inconclusive"] = "fail"
    job.step("Check and measure", status=4)
    job.context["inputs.threshold"] = "much"
    assert job.step("Check and measure", status=2) == {}


@pytest.mark.parametrize(
    ("target", "installed", "parts"),
    [("", "valgrind", ""), ("aarch64", "g++-aarch64-linux-gnu qemu-user", " arm")],
)
def test_only_missing_packages_are_installed(start, target, installed, parts):
    job = start("main")
    stand_ins = {
        "dpkg-query": 'case $4 in valgrind | qemu* | *aarch64*) ;; *) echo "ok installed" ;; esac',
        "apt-get": 'echo "$*"',
        "sudo": 'exec "$@"',
        "uname": "echo x86_64",
    }
    for name, body in stand_ins.items():
        script(job.temp / "bin" / name, body)
    script(job.action / "scripts/setup.sh", 'echo setup "$@"')
    job.context |= {"inputs.metric": "instructions", "inputs.target": target}
    job.step("Install pqbatch")
    assert job.log.endswith(f"--no-install-recommends {installed}\nsetup{parts}\n")


def test_without_root_it_is_left_to_set_up(start):
    job = start("main")
    stand_ins = {"dpkg-query": "", "apt-get": "exit 100", "sudo": "exit 1", "id": "echo 1000"}
    for name, body in (stand_ins | {"uname": "echo x86_64"}).items():
        script(job.temp / "bin" / name, body)
    script(job.action / "scripts/setup.sh", 'echo setup "$@"')
    job.context |= {"inputs.metric": "instructions", "inputs.target": "aarch64"}
    job.step("Install pqbatch")
    assert job.log.endswith("setup arm\n")


def test_workflows_only_read_and_every_shell_step_is_one_script():
    steps = list(STEPS.values())
    for workflow in (yaml.safe_load(path.read_text()) for path in WORKFLOWS):
        assert workflow["permissions"] == {"contents": "read"}
        assert not any("permissions" in job for job in workflow["jobs"].values())
        steps += [step for job in workflow["jobs"].values() for step in job["steps"]]
    for command in (step["run"] for step in steps if "run" in step):
        assert os.access(ROOT / command.strip('"').removeprefix("$GITHUB_ACTION_PATH/"), os.X_OK)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_is_clean():
    subprocess.run(["actionlint", *WORKFLOWS], cwd=ROOT, check=True)
