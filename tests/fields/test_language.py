import pytest

from blogcrawl.extraction.fields.language import detect_language

SENTENCES = {
    "en": "The kiln took all night to cool, so we sat outside and talked.",
    "de": "Der Ofen kühlte die ganze Nacht ab, also saßen wir draußen und redeten.",
    "pt": "O forno levou a noite inteira para esfriar, então ficamos conversando lá fora.",
    "ru": "Печь остывала всю ночь, поэтому мы сидели на улице и разговаривали.",
    "uk": "Піч холонула цілу ніч, тому ми сиділи надворі й розмовляли.",
    "zh": "窑炉花了一整夜才冷却，所以我们坐在外面聊天。",
    "ja": "窯が冷えるのに一晩かかったので、外に座って話しました。",
    "ar": "استغرق الفرن الليل كله ليبرد، فجلسنا في الخارج نتحدث.",
}
CODE = """def wait_until_cool(kiln, limit):
    # Read the temperature again until it is low enough to open the door
    while kiln.read_temperature() > limit:
        print("the kiln is still too hot to open, waiting for another minute")
"""


@pytest.mark.parametrize("language", SENTENCES)
def test_detect_language_ignores_code(language):
    assert detect_language(SENTENCES[language]) == language
    assert detect_language(f"{CODE * 20}\n{SENTENCES[language]}\n\n{CODE * 20}") == language


@pytest.mark.parametrize(
    "text", ["", " \n", "12 345 ...", "https://kiln.example/the/long/night", CODE, "\ud800"]
)
def test_detect_language_returns_none_without_prose(text):
    assert detect_language(text) is None


def test_detect_language_ignores_latin_terms_in_chinese():
    terms = "forno, smalto, argilla, tornio, biscotto, ingobbio, maiolica, terracotta, porcellana"
    assert detect_language(f"{terms}\n{SENTENCES['zh'] * 2}") == "zh"


def test_detect_language_reads_upper_case_text():
    assert detect_language(SENTENCES["en"].upper()) == "en"
