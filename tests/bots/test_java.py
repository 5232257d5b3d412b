"""The Java class as a bot's author meets it."""

import shutil
import subprocess

import pytest
from bots.support_header import JAVA, awkward_model, javac

import counterplay as cp


def run(folder, body):
    (folder / "Bot.java").write_text(
        f"public class Bot {{ public static void main(String[] none) {{ {body} }} }}"
    )
    javac("Bot.java", folder=folder)
    done = subprocess.run([*JAVA, "Bot"], cwd=folder, capture_output=True, text=True)
    return done.stdout.splitlines() or done.stderr


def test_names_are_taken_as_python_takes_them(java):
    said = run(
        java.folder,
        """for (String matchup : "ZvT,zerg vs terran,RvT,ZvR,Zerg".split(",")) {
            Counterplay enemy = new Counterplay(matchup, "Classic");
            enemy.seen("Spawning Pool", Counterplay.NIL, 3000, Counterplay.FINISHED, Counterplay.MAIN);
            System.out.println(enemy.forecast(3000).within("mutas", Counterplay.seconds(300)));
        }
        try { new Counterplay("ZvT").forecast(0).timing("mutaloid"); }
        catch (IllegalArgumentException error) { System.out.println(error.getMessage()); }""",
    )
    for matchup, chance in zip(["ZvT", "ZvT", "RvT", "ZvR", "Zerg"], said, strict=False):
        zerg = cp.Opponent(matchup, era="classic")
        zerg.observe("pool main by 3000f")
        assert float(chance) == pytest.approx(zerg.forecast(3000).within("mutalisk", "5:00"), abs=0.001)
    assert said[5:] == ["'mutaloid' is not an item of this model"]


def test_a_class_in_a_package_finds_its_weights_or_says_what_is_wrong(command, tmp_path, java):
    awkward_model().save(tmp_path / "model")
    arguments = "--model", tmp_path / "model", "--out", tmp_path / "Oracle.java", "--package", "org.bot"
    assert command("export", *arguments).status == command("export", *arguments).status == 0
    javac("Oracle.java", folder=tmp_path)
    body = 'System.out.println(new org.bot.Oracle("Red v Grey").forecast(7).frame());'
    assert run(tmp_path, body) == ["7"]
    beside = (tmp_path / "Oracle.weights").rename(tmp_path / "org" / "bot" / "Oracle.weights")

    def again():
        done = subprocess.run([*JAVA, "Bot"], cwd=tmp_path, capture_output=True, text=True)
        return done.stdout + done.stderr

    assert again() == "7\n"
    shutil.copy(java.folder / "Counterplay.weights", beside)
    assert "Oracle.weights is damaged, or of another export" in again()
    beside.unlink()
    assert "Oracle.weights is not on the class path" in again()


@pytest.mark.parametrize(
    "arguments",
    [
        ["my-model.java"],
        ["class.java"],
        ["Forecast.java"],
        ["Bot.java", "--package", "a;b"],
        ["bot.h", "--package", "a"],
    ],
    ids=" ".join,
)
def test_a_name_that_would_not_compile_is_refused(command, tmp_path, arguments):
    awkward_model().save(tmp_path / "model")
    outcome = command(
        "export", "--model", tmp_path / "model", "--out", tmp_path / arguments[0], *arguments[1:]
    )
    assert outcome.status == 2
    assert [each.name for each in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["Counterplay.java", "Counterplay.weights"])
def test_neither_file_replaces_one_of_another_kind(command, tmp_path, name):
    (tmp_path / name).write_text("class Mine {}")
    assert command("export", "--out", tmp_path / "Counterplay.java").status == 2
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {name: "class Mine {}"}
