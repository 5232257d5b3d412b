import pytest

from counterplay.text import decoded


@pytest.mark.filterwarnings("ignore:.*read as")
@pytest.mark.parametrize(
    ("text", "code_page"),
    [
        ("Michał,Ludzie,stajnia\nPaweł,Orkowie,wieża\nŁucja,Elfy,kuźnia\n", "cp1250"),
        ("Jiří,Lidé,kovárna\nZdeněk,Skřeti,věž\n", "cp1250"),
        ("Tuğçe,İnsanlar,değirmen\nAyşe,Orklar,çiftlik\n", "cp1254"),
        ("Jürgen,Menschen,Mühle\nRené,Elfes,château\n", "cp1252"),
    ],
)
def test_a_file_is_read_in_the_latin_code_page_of_this_computer(monkeypatch, text, code_page):
    monkeypatch.setattr("locale.getencoding", lambda: code_page)
    assert decoded(text.encode(code_page), "log.csv") == text
