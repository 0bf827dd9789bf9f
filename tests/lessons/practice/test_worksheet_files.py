import re

import pytest

import sim
from sim.cli import main
from sim.formats import save_model
from sim.lessons.practice.worksheet import Worksheet
from sim.lessons.practice.worksheet_files import FILE_NAMES, create_worksheet_file
from sim.practice import QUESTION_KINDS, generate_question, generate_variants, parse_kinds
from sim.practice.notation import format_result
from tests.support.dom import parse_html
from tests.support.frame_page import FramePage
from tests.support.frames import download_file
from tests.support.practice_oracle import SPECIAL_CHARACTER_NAMES, build_special_character_model


def extract_text(document):
    return parse_html(document.partition("<body>")[2]).text


def test_page_and_command_report_a_model_with_too_few_questions(tmp_path, capsys):
    page = FramePage("practice", view="sheet", model="recycling_robot", kinds="q_from_v,backup", variants=8)
    notice = "Questions repeat from variant 7 on, because the model gave only 6 of “A Bellman backup”"
    assert notice in page.finish_time_slices().text
    options = ["--kinds", "q_from_v,backup", "-n", "8", "-o", str(tmp_path)]
    assert main(["worksheet", "recycling_robot", *options]) == 0
    assert notice in capsys.readouterr().err


def test_keys_have_the_answers_and_seeds_and_sheets_have_neither():
    variants = generate_variants(["return", "td", "td"], 2)
    worksheet = Worksheet("Quiz", variants)
    sheets, keys, sheets_tex, keys_tex = (
        create_worksheet_file(worksheet, name).content for name in FILE_NAMES
    )
    for question in variants[0] + variants[1]:
        result, title = format_result(question.answer), QUESTION_KINDS[question.kind].title
        assert generate_question(question.kind, question.seed).answer == question.answer
        assert f"= {result} {title}, seed {question.seed}" in extract_text(keys)
        assert f"= {result.replace('−', '-')}$}}" in keys_tex
        assert str(question.seed) not in sheets + sheets_tex
    assert extract_text(sheets).count("What is") == sheets_tex.count("What is") == 6
    assert "That " not in sheets + sheets_tex
    assert not re.search(r"src=|href=|url\(|@import|<script", sheets + keys)


def test_names_are_escaped_in_every_file():
    model = build_special_character_model()
    worksheet = Worksheet(model.title, generate_variants(parse_kinds("", model), 2, model=model))
    for name in FILE_NAMES:
        content = create_worksheet_file(worksheet, name).content
        if name.endswith(".html"):
            assert all(text in extract_text(content) for text in (*SPECIAL_CHARACTER_NAMES, model.title))
            assert "<script" not in content
        else:
            assert r"\input" not in content
            assert content.count(r"\end{document}") == 1
            assert r"\text{\$a\_b\$}" in content


def test_command_writes_the_files_that_the_page_downloads(tmp_path, capsys):
    options = ["-n", "3", "--seed", "5", "--kinds", "backup,td", "-o", str(tmp_path / "week" / "3")]
    assert main(["worksheet", "student_mrp", *options]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 4
    query = {"view": "sheet", "model": "student_mrp", "variants": "3", "seed": "5", "kinds": "backup,td"}
    for name in FILE_NAMES:
        assert (tmp_path / "week/3" / name).read_text("utf-8") == download_file("practice", query, name)


def test_command_reads_a_model_file_and_overwrites_only_with_force(tmp_path, capsys):
    save_model(build_special_character_model(), tmp_path / "mine.json")
    (tmp_path / "keys.tex").write_text("edited")
    command = ["worksheet", str(tmp_path / "mine.json"), "-n", "1", "--format", "latex", "-o", str(tmp_path)]
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["keys.tex", "mine.json"]
    assert main([*command, "--force", "--title", "Week 3"]) == 0
    assert "Week 3: key to variant 1" in (tmp_path / "keys.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-n", "0"], "from 1 to 500"),
        (["--seed", "-1"], "seed must be"),
        (["--kinds", "retrun"], "Did you mean 'return'"),
        (["--kinds", "td," * 31], "takes 30 questions"),
        (
            ["student_mdp", "--kinds", "backup," * 13],
            "would repeat a question, because the model gave only 12",
        ),
        (["student_mrp", "--kinds", "best_action"], "needs actions"),
    ],
)
def test_invalid_options_are_rejected_and_write_nothing(options, message, tmp_path, capsys):
    assert main(["worksheet", *options, "-o", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_unknown_download_is_rejected():
    with pytest.raises(sim.InputError, match=r"has no 'notes\.txt' to download"):
        download_file("practice", {}, "notes.txt")
