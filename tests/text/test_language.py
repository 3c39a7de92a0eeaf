import pytest

from oonp import OonpError
from oonp.text.language import check_language
from tests.io.input_support import FIXTURES

CHINESE = "被告人王某在超市盗走现金500元。"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Bike stolen.",
        "V1 adv unk susp ent veh, rem misc prop. neg inj. GOA",
        "pt c/o sob, hx copd, dm, htn. rx albuterol prn",
        "VICT JOSE LUIS GARCIA DE LA CRUZ, SUSP MARIA DEL CARMEN HERNANDEZ, LOC AVENIDA DE LOS ARBOLES",
        "JUAN CARLOS DE LA TORRE ROBBED MARIA DE LOS ANGELES RUIZ",
        "GIUSEPPE DI MARCO, GIOVANNI DELLA ROSA, FRANCESCA DE LUCA ARRESTED",
        "SPILL AT MIT LAB, NOTIFIED MIT FIRE, MIT FACILITIES, MIT EHS, ALL MIT POLICE UNITS",
        "Nguyễn Văn Thành hit Trần Thị Hương at Phở Hòa",
        "Suspect yelled 'dame el dinero o te mato ahora mismo' then fled.",
        "Tbe susp3ct cntercd tbe bui1ding ancl rernovcd a 1aptop frorn tbe ofticc.",
    ],
)
def test_terse_upper_case_corrupt_and_name_heavy_english_is_accepted(text):
    assert check_language(text, "en") is None


@pytest.mark.parametrize("transform", [str, str.upper, lambda text: f"{text} " * 100])
@pytest.mark.parametrize(
    "text",
    [
        (FIXTURES / "spanish.txt").read_text(encoding="utf-8"),
        "Lundi soir, un homme a volé le vélo de Marie Dupont devant la gare. La police a arrêté le suspect.",
        "Am Montag stahl ein Mann das Fahrrad von Anna Weber. Die Polizei nahm den Verdächtigen fest.",
        "Op maandag heeft een man de fiets van Anna gestolen. De verdachte was snel aangehouden.",
        "Na segunda-feira um homem roubou a bicicleta de Ana e fugiu pela rua principal.",
        "Lunedì un uomo ha rubato la bicicletta di Anna ed è stato arrestato dalla polizia.",
        "W poniedziałek mężczyzna ukradł rower i uciekł w stronę dworca, "
        "gdzie zatrzymała go policja po krótkim pościgu.",
        "В понедельник мужчина украл велосипед.",
    ],
)
def test_other_languages_are_rejected(text, transform):
    with pytest.raises(OonpError, match="not in the ontology's language, en; translate it"):
        check_language(transform(text), "en")


@pytest.mark.parametrize(
    ("text", "language", "fix"),
    [
        (CHINESE, "en", "use the model theft_judgment"),
        ("A man stole the bicycle.", "zh", "use the model police_report"),
        ("月曜日に男が駅の前で自転車を盗んで逃げました。", "zh", "translate it"),
    ],
)
def test_the_error_names_a_model_for_the_text(text, language, fix):
    with pytest.raises(OonpError, match=fix):
        check_language(text, language)
