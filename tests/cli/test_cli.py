import errno
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fourfold as ff
from fourfold.cli.inputs import Inputs
from fourfold.cli.running import as_flags, run

EXAMPLE = Path(__file__).parents[2] / "examples" / "spam.csv"
COMMAND = [sys.executable, "-m", "fourfold"]


@pytest.fixture
def fourfold(tmp_path, monkeypatch, capsys):
    shutil.copy(EXAMPLE, tmp_path)
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        found = run(shlex.split(line))
        out, err = capsys.readouterr()
        assert found == status, err
        assert (out == "") == (status == 2) and "Traceback" not in err
        return err if status == 2 else " ".join(out.split())

    return call


def test_report_says_which_columns_it_took(fourfold):
    text = fourfold("spam.csv --positive spam")
    assert 'truth from "actual", predictions from "predicted"' in text and "134 TP" in text
    assert json.loads(fourfold("report spam.csv --format json")) == ff.evaluate(data="spam.csv").to_dict()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--help", "Compare and decide: compare Whether"),
        ("check --help", "--baseline"),
        ("--version", ff.__version__),
        ('explain --counts "1684,8;29,134" --rows truth --positive 0', "1684 / (1684 + 29) = 0.9831"),
        (
            'explain --counts "1684,29;8,134" --rows pred --positive 0 --lang zh-TW',
            "精確率 = TP / (TP + FP) = 1684 / (1684 + 29)",
        ),
        ("explain spam.csv --score score --positive spam --metric roc_auc", "pairs in the right order"),
        ("spam.csv --format md --metric 'recall[spam]'", "0.8221 (0.756–0.873)"),
        ("spam.csv --names ham=wanted --ignore spam --labels spam,ham", "163 ignored rows"),
        ("spam.csv --merge ham=mail,spam=mail", "1 class."),
        ("spam.csv --positive spam --by channel", "channel = sms"),
        ("spam.csv --positive spam --prevalence 50%", "prevalence of 50.0%"),
        ("errors spam.csv", "spam ham 29 17.8% 8"),
        ("errors spam.csv --cell ham,spam --show id --top 2", "first 2 of 8 rows"),
        ("compare spam.csv --pred old_model --pred predicted", '"predicted" is better'),
        ("curves spam.csv --score score --positive spam", "ROC AUC 0.99"),
        (
            "threshold spam.csv --score score --positive spam --require 'recall[spam]>=0.95'",
            "with 95% confidence",
        ),
        (
            "threshold spam.csv --score score --positive spam --costs fp=1,fn=10 --prevalence 0.3",
            "cost per row",
        ),
        ("multilabel spam.csv --truth actual --pred predicted", "exact match 0.9801"),
        ("metrics", "sensitivity"),
    ],
)
def test_commands(fourfold, line, expected):
    assert expected in fourfold(line)


@pytest.mark.parametrize(
    ("rule", "status"), [("accuracy>=0.9", 0), ("recall[spam]>=0.95", 1), ("recall[spam]>=0.8", 3)]
)
def test_check_exit_statuses(fourfold, rule, status):
    assert "<testsuite" in fourfold(f"check spam.csv --require '{rule}' --format junit -o gate.md", status)
    assert Path("gate.md").read_text("utf-8").startswith("# Release check")


def test_every_command_reads_saved_results(fourfold):
    before = fourfold(
        "spam.csv --pred predicted --score score --positive spam -o saved.json -o page.html -o matrix.png"
    )
    shutil.copy("saved.json", "other.json")
    assert fourfold("saved.json") == before and "3710 rows" in fourfold("saved.json other.json")
    assert "same file as saved.json" in fourfold("saved.json ./saved.json", 2)
    assert "134 / (134 + 8)" in fourfold("explain saved.json") and "17.8%" in fourfold("errors saved.json")
    assert "unpaired" in fourfold("compare saved.json other.json") and "PASS" in fourfold(
        "check spam.csv --baseline saved.json"
    )
    assert "score >=" in fourfold("threshold saved.json --maximize f1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.csv", "no file"),
        ("reprot spam.csv", "Did you mean 'report'"),
        ("evaluate spam.csv", "run fourfold FILE"),
        ("spam.csv --pred score", "--score"),
        ("spam.csv --pred guess", "The columns are"),
        ("spam.csv --colour", "No such option"),
        ("spam.csv -o spam.csv", "is an input"),
        ("spam.csv -o good.json -o bad.doc", ".html"),
        ("spam.csv -o absent/report.json", "folder"),
        ("spam.csv -o ~nosuch/x.json", "folder"),
        ("spam.csv --tp 1 --fn 2 --fp 3 --tn 4", "Leave out FILE"),
        ("spam.csv spam.csv --rows truth", "given twice"),
        ("spam.csv --format junit", "no junit format"),
        ("explain --counts 1,2;3,4", "--rows truth"),
        ("--counts 1,2;3,4 --rows truth --by site", "--by applies to rows"),
        ("check spam.csv --require 'recall >= 0.9'", "--positive"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(fourfold, line, message):
    assert message in fourfold(line, 2)
    assert os.listdir() == ["spam.csv"] and Path("spam.csv").read_bytes() == EXAMPLE.read_bytes()


def test_options_in_messages_become_flags_but_labels_do_not():
    assert (
        as_flags("Pass missing=\"drop\" or positive=, not 'score=1'.")
        == "Pass --missing drop or --positive, not 'score=1'."
    )


@pytest.mark.parametrize(("typed", "id"), [(["a"], "a"), (["a,b"], ["a", "b"]), (["a", "b"], ["a", "b"])])
def test_id_is_a_name_or_a_list(typed, id):
    assert Inputs(files=["rows.csv"], id=typed).shared()["id"] == id


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from fourfold.cli.running import run; run(['--help']); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


class Console(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("encoding", ["cp437", "cp932"])
def test_a_terminal_with_no_dash_gets_a_hyphen(monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Console(), encoding))
    assert run([str(EXAMPLE), "--positive", "spam"]) == 0
    printed = sys.stdout.buffer.getvalue()
    assert b"0.756-0.873" in printed and b"\\" not in printed


def test_csv_line_ends_are_not_translated_again(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), newline="\r\n"))  # as on Windows
    assert run([str(EXAMPLE), "--format", "csv"]) == 0
    printed = sys.stdout.buffer.getvalue()
    assert b"\r\n" in printed and b"\r\r" not in printed


@pytest.mark.parametrize(("code", "status"), [(errno.EINVAL, 0), (errno.ENOSPC, 2)])
def test_a_failing_standard_output(tmp_path, monkeypatch, code, status):
    def fail(text):
        raise OSError(code, os.strerror(code))

    with open(tmp_path / "out", "w") as stream:
        stream.write = fail
        monkeypatch.setattr(sys, "stdout", stream)
        assert run(["metrics"]) == status


def test_a_closed_standard_output(fourfold, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert "is closed" in fourfold("spam.csv", 2)
    assert run(["spam.csv", "-o", "saved.json"]) == 0 and ff.load("saved.json").n == 1855


def test_standard_input_and_an_ascii_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "-"], input="實際,預測\n貓,貓\n狗,貓\n".encode(), capture_output=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, b"") and "狗" in done.stdout.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, terminals and signals")
class TestInATerminal:
    def test_a_closed_pipe_is_quiet_and_keeps_the_status(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(
            [*COMMAND, "check", EXAMPLE, "--require", "accuracy>0.999"], stdout=writer, stderr=subprocess.PIPE
        )
        os.close(writer)
        assert (done.returncode, done.stderr) == (1, b"")

    def test_ctrl_c_is_quiet(self):
        def heed():  # a test run in the background ignores the signal, and so would its child
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        with subprocess.Popen(
            [*COMMAND, "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed
        ) as process:
            process.stdin.write(
                b"truth,pred\n" + b"a,b\n" * 100_000
            )  # more than a pipe holds, so it has begun to read
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            process.stdin.close()  # in a shell, the same keys end the writer too
            assert (process.wait(30), process.stderr.read().strip()) == (130, b"")

    def test_colour_is_for_terminals(self):
        ours, theirs = os.openpty()
        subprocess.run(
            [*COMMAND, EXAMPLE],
            stdout=theirs,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": ""},
            check=True,
        )
        assert b"\x1b[1m" in os.read(ours, 4000)
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize(
    "option",
    [
        "--prevalence 0.01 --positive spam",
        "--merge ham=mail,spam=mail",
        "--merge ham=spam --labels ham,spam",
        "--names ham=good,spam=bad --merge good=mail,bad=mail",
        "--aliases ham=mail,spam=mail",
        "--background ham",
    ],
)
@pytest.mark.parametrize("saved_with", [True, False])
def test_a_model_does_not_beat_its_own_saved_report(fourfold, option, saved_with):
    fourfold(f"spam.csv {option * saved_with} -o old.json")
    text = fourfold(
        f'check spam.csv {option} --baseline old.json --require "accuracy >= baseline" --format json'
    )
    assert json.loads(text)["requirements"][0]["value"] == pytest.approx(0)


def test_help_lists_only_what_a_command_takes(fourfold):
    assert "--merge" in fourfold("errors --help") and "--merge" not in fourfold("curves --help")
    assert "--match" in fourfold("entities --help") and "--match" not in fourfold("masks --help")
    assert "--merge" in fourfold("curves spam.csv --merge a=b", 2)


def test_a_count_is_shown_whole_and_with_no_bounds(fourfold):
    assert "fn <= 32 29 Each bound" in fourfold('check spam.csv --positive spam --require "fn <= 32"')


def test_a_baseline_must_ignore_the_same_rows(fourfold):
    check = 'check spam.csv --ignore spam --baseline old.json --require "accuracy >= baseline"'
    fourfold("spam.csv -o old.json")
    assert "same --ignore" in fourfold(check, 2)
    fourfold("spam.csv --ignore spam -o old.json")
    assert "nothing has changed" in fourfold(check)
