from datetime import datetime

import pytest

from hermes_nlp.times import when

JANUARY = datetime.fromisoformat("2025-01-13T10:00+01:00")


def values(text, language):
    return [time.value for time in when(text, JANUARY, language=language).times]


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "She was detained on 9 April.", "2024-04-09"),
        ("en", "The mill burned on 20 January.", "2024-01-20"),
        ("en", "He was jailed for life on 2 February.", "2024-02-02"),
        ("en", "On 2 February the board sacked him.", "2024-02-02"),
        ("en", "The port reopened in February.", "2024-02"),
        ("de", "Sie wurde am 9. Februar entlassen.", "2024-02-09"),
        ("de", "Die Polizei hat am 9. Februar das Werk durchsucht.", "2024-02-09"),
        ("de", "Der Gründer ist am 9. Februar gestorben.", "2024-02-09"),
        ("fr", "Elle a été interpellée le 9 février.", "2024-02-09"),
        ("fr", "Le fondateur est mort le 9 février.", "2024-02-09"),
        ("es", "Los agentes registraron la sede el 9 de febrero.", "2024-02-09"),
        ("it", "La società è fallita il 9 febbraio.", "2024-02-09"),
        ("it", "È stata fermata il 9 febbraio.", "2024-02-09"),
        ("it", "Il 9 febbraio la procura ha sequestrato i conti.", "2024-02-09"),
    ],
)
def test_the_date_of_a_past_verb_has_passed(language, text, value):
    assert values(text, language) == [value]


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "She will be sentenced on 9 February.", "2025-02-09"),
        ("en", "The office is closed on 9 February.", "2025-02-09"),
        ("en", "She was invited to speak on 9 February.", "2025-02-09"),
        ("en", "He was remanded until 9 February.", "2025-02-09"),
        ("en", "They missed a self-imposed February 9 deadline.", "2025-02-09"),
        ("en", "He said that the vote is on 9 February.", "2025-02-09"),
        ("en", "She was detained on 12 January.", "2025-01-12"),
        ("de", "Sie hat am 9. Februar Geburtstag.", "2025-02-09"),
        ("de", "Das Werk ist am 9. Februar geschlossen.", "2025-02-09"),
        ("fr", "Le magasin est fermé le 9 février.", "2025-02-09"),
        ("fr", "Le site sera fermé au mois de mars.", "2025-03"),
        ("es", "Abrirá en el mes de marzo.", "2025-03"),
        ("es", "Anunció que presentará el plan el 9 de febrero.", "2025-02-09"),
        ("it", "Il processo è fissato il 9 febbraio.", "2025-02-09"),
    ],
)
def test_a_plan_is_the_nearest_such_date(language, text, value):
    assert values(text, language) == [value]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The lawyer April Vance spoke at Mar-a-Lago."),
        ("es", "Julio Arrieta y Domingo Salas volaron a Santo Domingo."),
        ("de", "August Velden sprach mit Otto Mai und Jan Sonntag."),
        ("de", "So entscheidet das die Gewerkschaft einfach so."),
        ("it", "Natale Brusco ha visto Domenica Ferri a Mar-a-Lago."),
        ("fr", "Noël Le Goff a quitté le port."),
        ("fr", "Sam Derval et Jan Orvel parlent de la vie sur Mars."),
    ],
)
def test_a_name_is_no_time(language, text):
    assert values(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("de", "Sie hatte im August Gespräche.", "2024-08"),
        ("de", "Das teilte die Polizei Freitag mit.", "2025-01-10"),
        ("de", "Bitte antworten Sie uns doch bis Fr.", "2025-01-17"),
        ("es", "El domingo Arrieta ganó la carrera.", "2025-01-12"),
        ("it", "Venerdì Brusco ha vinto la gara.", "2025-01-10"),
    ],
)
def test_a_time_beside_a_capital_is_still_one(language, text, value):
    assert values(text, language) == [value]


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("de", "Am 9. Februar durchsuchten Beamte das Werk.", "2024-02-09"),
        ("de", "Die Werft zahlte am 9. Februar eine Strafe.", "2024-02-09"),
        ("de", "Kiel gewann am Samstag gegen Mainz.", "2025-01-11"),
        ("es", "Fue detenida el pasado día 9 de febrero.", "2024-02-09"),
        ("it", "È stata fermata l’8 febbraio.", "2024-02-08"),
        ("fr", "La sirène a sonné vers 4 h 10.", "2025-01-13T04:10"),
    ],
)
def test_each_way_to_write_a_past_time(language, text, value):
    assert values(text, language) == [value]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Es war ein kalter Morgen in Kiel.", []),
        ("de", "Am frühen Morgen brannte die Werft.", ["2025-01-13TMO"]),
        ("de", "Am Montag Morgen brannte es.", ["2025-01-13TMO"]),
        ("de", "Morgen entscheidet der Rat.", ["2025-01-14"]),
        ("de", "Das ist der Zug, der morgen fährt.", ["2025-01-14"]),
        ("es", "Fue una mañana fría en Vigo.", []),
        ("es", "El barco sale mañana.", ["2025-01-14"]),
    ],
)
def test_morning_is_not_tomorrow(language, text, expected):
    assert values(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "El fuego mató a dos marineros e hirió a tres.", []),
        ("es", "Ganó el domingo por 3 a 1.", ["2025-01-12"]),
        ("es", "La reunión es a las tres.", ["2025-01-13T15:00"]),
        ("fr", "Le taux est passé de 3 à 5.", []),
        ("it", "Ha vinto venerdì per 5 a 3.", ["2025-01-10"]),
        ("it", "La riunione è alle tre.", ["2025-01-13T15:00"]),
    ],
)
def test_a_count_or_a_score_is_no_hour(language, text, expected):
    assert values(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "Le port a fermé entre le 4 et le 6 janvier."),
        ("es", "El puerto cerró entre el 4 y el 6 de enero."),
        ("it", "Il porto ha chiuso tra il 4 e il 6 gennaio."),
    ],
)
def test_both_ends_of_a_range_of_days_are_days(language, text):
    assert values(text, language) == ["2025-01-04", "2025-01-06"]
