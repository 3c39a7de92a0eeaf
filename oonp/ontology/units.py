"""The spellings of currencies and units, in folded text."""

from oonp.ontology.context import build_word_pattern, invert_table

# A sign that several currencies share takes its most common reading, unless a specific marker accompanies it.
# Those under the empty code have no most common reading.
GENERIC_CURRENCIES = invert_table(
    {
        "USD": "$|dollar|dollars|bucks",
        "GBP": "£|pound|pounds",
        "CNY": "¥|元|圆|块",
        "INR": "rs|rs.|rupee|rupees",
        "": "peso|pesos|franc|francs|shilling|shillings|dirham|dirhams|dinar|dinars|riyal|riyals|lira|krona|krone"
        "|kronor|kroner|cent|cents|pence",
    }
)
_SPECIFIC_CURRENCIES = {
    "USD": "美元|美金",
    "CAD": "c$|ca$|can$|cdn|加元|加币",
    "AUD": "a$|au$|澳元|澳币",
    "NZD": "nz",
    "HKD": "hk|港币|港元",
    "SGD": "s$|新加坡元",
    "TWD": "nt$|台币|新台币",
    "MOP": "澳门元|澳门币",
    "MXN": "mx$",
    "BRL": "r$|reais",
    "EUR": "€|euro|euros|欧元",
    "GBP": "quid|sterling|英镑",
    "CNY": "rmb|yuan|人民币",
    "JPY": "jp¥|yen|日元|日币",
    "KRW": "₩|韩元|韩币",
    "INR": "₹",
    "BDT": "tk|taka",
    "ZAR": "rand",
    "NGN": "₦|naira",
    "KES": "ksh|kshs",
    "PHP": "₱",
    "THB": "฿|baht|泰铢",
    "RUB": "₽|ruble|rubles|rouble|roubles|卢布",
    "PLN": "zloty|zlotys",
    "VND": "₫|越南盾",
}
_NATIONALITIES = invert_table(
    {
        "USD": "us|u.s.|american",
        "CAD": "canadian",
        "AUD": "australian",
        "NZD": "new zealand",
        "HKD": "hong kong",
        "SGD": "singapore",
        "MXN": "mexican",
        "GBP": "british",
        "JPY": "japanese",
        "KRW": "korean",
        "INR": "indian",
        "PKR": "pakistani",
        "LKR": "sri lankan",
        "KES": "kenyan",
        "PHP": "philippine",
        "CHF": "swiss",
    }
)
# ISO 4217 codes that are also English words (MOP, RUB, TRY, COP) are left out.
_CODES = {*_SPECIFIC_CURRENCIES, *_NATIONALITIES.values()} - {"MOP", "RUB"}
_CODES |= {"AED", "ARS", "CLP", "CZK", "DKK", "EGP", "IDR", "JMD", "MYR", "NOK", "SEK", "TTD"}
SPECIFIC_CURRENCIES = invert_table(_SPECIFIC_CURRENCIES) | _NATIONALITIES | {code.lower(): code for code in _CODES}
DOLLAR_SIGN_CURRENCIES = {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "JMD", "TTD", "MXN", "ARS", "CLP", "BRL"}
NATIONALITY = build_word_pattern(_NATIONALITIES)
CURRENCY = build_word_pattern(GENERIC_CURRENCIES | SPECIFIC_CURRENCIES)

_SYMBOLS = {
    "mcg": "mcg|μg|microgram|micrograms|微克",
    "mg": "mg|mgs|milligram|milligrams|毫克",
    "g": "g|gm|gms|gram|grams|gramme|grammes|克",
    "kg": "kg|kgs|kilo|kilos|kilogram|kilograms|kilogramme|kilogrammes|千克|公斤",
    "t": "tonne|tonnes|metric ton|metric tons|吨",
    "ton": "ton|tons",
    "jin": "斤",
    "oz": "oz|ounce|ounces",
    "lb": "lb|lbs|pound|pounds|磅",
    "ml": "ml|cc|milliliter|milliliters|millilitre|millilitres|毫升",
    "l": "l|liter|liters|litre|litres|升",
    "gal": "gal|gallon|gallons",
    "pt": "pint|pints",
    "mm": "mm|millimeter|millimeters|millimetre|millimetres|毫米",
    "cm": "cm|centimeter|centimeters|centimetre|centimetres|厘米|公分",
    "m": "meter|meters|metre|metres|米",
    "km": "km|kilometer|kilometers|kilometre|kilometres|千米|公里",
    "in": "inch|inches",
    "ft": "ft|foot|feet",
    "yd": "yard|yards",
    "mi": "mile|miles",
    "mph": "mph",
    "km/h": "km/h|kph",
    "%": "%|percent|per cent",
}
_COUNT_NOUNS = (
    "bag baggie bale bottle can capsule carton case drum jar pack packet pair pallet piece pill roll round sachet set"
    " sheet stick tablet vial wrap"
)
COUNT_NOUNS = {noun: f"{noun}|{noun}s" for noun in _COUNT_NOUNS.split()} | {"box": "box|boxes"}
_CHINESE_COUNT_NOUNS = {
    "bag": "袋",
    "bottle": "瓶",
    "box": "盒",
    "can": "罐",
    "case": "箱",
    "pack": "包",
    "pair": "双|对",
    "roll": "卷",
}
DURATIONS = {
    "year": "year|years|yr|yrs|yo|y/o|yoa|岁|周岁|年",
    "month": "month|months|mo|mos|mth|mths|m/o|个月|月龄",
    "week": "week|weeks|wk|wks|周|个星期",
    "day": "day|days|天|日龄",
    "hour": "hour|hours|hr|hrs|小时|个小时",
    "minute": "minute|minutes|min|mins|分钟",
}
# Chinese classifiers count objects and are no unit.
_CLASSIFIERS = "个只部台辆件条枚把张块头名人根次套组副串本份棵颗粒幅架支片捆桶板位扇株壶付床匹盆"
UNITS = {
    **invert_table(_SYMBOLS | DURATIONS | COUNT_NOUNS),
    **invert_table(_CHINESE_COUNT_NOUNS),
    **dict.fromkeys(_CLASSIFIERS, ""),
}
UNIT = build_word_pattern(UNITS)
SUBUNITS = {("kg", "g"), ("g", "mg"), ("lb", "oz"), ("ft", "in"), ("hour", "minute")}
