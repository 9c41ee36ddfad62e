"""The words in stated dates."""

_MONTH_NAMES = {
    "Jan": "januar jänner janvier janv enero ene gennaio gen janeiro januari",
    "Feb": "februar février févr fév febrero febbraio fevereiro fev februari",
    "Mar": "märz mär mrz mars marzo março maart mrt marts",
    "Apr": "avril avr abril abr aprile",
    "May": "mai mayo maggio mag maio mei maj",
    "Jun": "juni juin junio giugno giu junho",
    "Jul": "juli juillet juil julio luglio lug julho",
    "Aug": "août agosto ago augustus augusti",
    "Sep": "septembre septiembre settembre set setembro",
    "Oct": "oktober okt octobre octubre ottobre ott outubro out",
    "Nov": "novembre noviembre novembro",
    "Dec": "dezember dez décembre déc diciembre dic dicembre dezembro desember",
}
MONTHS = {name: month for month, names in _MONTH_NAMES.items() for name in names.split()}
FILLERS = frozenset({"de", "del", "um", "uhr", "à", "às", "le", "alle", "om", "kl", "the"})
MONTH_FIRST_REGIONS = frozenset({"us", "ph", "pr"})

# The American names are as RFC 822 has them. Names that several zones share, such as IST, are left out.
ZONE_HOURS = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MET": 1, "MEST": 2},
    **{"MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "MSD": 4, "WAT": 1, "SAST": 2, "CAT": 2, "EAT": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "BRT": -3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8, "PHT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
