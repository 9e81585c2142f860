"""The units of measurement that a figure is compared by. One that is not listed matches any other."""

# Each group is one unit under its several names. A rate counts as its first unit, so that "mph" matches "miles an
# hour". Names that are often something else are left out: "in", "s", "second" and "pound".
_GROUPS = (
    "mm, millimetre, millimeter",
    "cm, centimetre, centimeter",
    "m, metre, meter",
    "km, kilometre, kilometer, kph",
    "inch, inches",
    "ft, foot, feet",
    "mi, mile, mph",
    "ha, hectare",
    "acre",
    "ml, millilitre, milliliter",
    "litre, liter",
    "gallon",
    "mcg, µg, microgram",
    "mg, milligram",
    "g, gram",
    "kg, kilogram",
    "ton, tonne",
    "oz, ounce",
    "lb",
    "ms, millisecond",
    "sec, seconds",
    "min, minute",
    "hr, hour",
    "day",
    "week",
    "month",
    "yr, year",
    "°c, ° c, ℃, degrees celsius",
    "°f, ° f, ℉, degrees fahrenheit",
    "kb, kib, kilobyte",
    "mb, mib, megabyte",
    "gb, gib, gigabyte",
    "tb, tib, terabyte",
    "khz, kilohertz",
    "mhz, megahertz",
    "ghz, gigahertz",
    "kw, kilowatt",
    "mw, megawatt",
    "gw, gigawatt",
    "tw, terawatt",
    "kwh, kw h, kw.h, kw-h, kw-hr, kilowatt-hour, kilowatt hour",
    "mwh, mw h, mw.h, mw-h, mw-hr, megawatt-hour, megawatt hour",
    "gwh, gigawatt-hour, gigawatt hour",
    "twh, terawatt-hour, terawatt hour",
)


def _by_name() -> dict[str, str]:
    units: dict[str, str] = {}
    for group in _GROUPS:
        names = group.split(", ")
        units |= dict.fromkeys(map(str.casefold, names), names[0])
    plurals = {f"{name}s": unit for name, unit in units.items() if len(name) > 1}
    return plurals | units


# Each name, singular or plural, with its unit's first name.
MEASURES = _by_name()
