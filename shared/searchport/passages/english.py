"""What matching needs to know of English beyond its stemmer."""

import re

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a about an and are as at be been by can could did do does for from had has have he her him his how i if in into
        is it its many me much my of on or s she should that the their them there these they this those to was we were
        what when where which who whom whose why will with would you your
        """,
    )
)

# Phrases that frame a question and that its answer does not repeat: "how large" is answered by a number.
FRAMING = re.compile(
    r"""\b(?:
        how[ ](?:big|far|large|long|often|old|tall)
      | wh(?:at|ich)[ ](?:kind|sort|type)s?[ ]of
      | (?:this|last)[ ]week | recently | according[ ]to | (?:for[ ])?what[ ]reason | the[ ]name[ ]of
    )\b""",
    re.VERBOSE,
)

# Each word with the forms that the stemmer does not bring back to it. Forms that are also other words, such as
# "found", "left" and "saw", are not listed.
_FAMILIES = """
    2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve,
    1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth,
    become became, begin began begun, born birth, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, die dead death deaths dying, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, fight fought, fly flew flown, foot feet, freeze froze frozen,
    get got, give gave given, go goes went gone, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lead led, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid,
    rise risen, run ran, say said, see seen, seek sought, sell sold, send sent, show shown, sing sang sung,
    sink sank sunk, speak spoke spoken, spend spent, stand stood, steal stole stolen, strike struck, take took taken,
    teach taught, tell told, think thought, throw threw thrown, tooth teeth, wear wore worn, win won, woman women,
    write wrote written
"""
# The irregular forms of a word, and the word of each such form.
FORMS = {word: forms for word, *forms in map(str.split, _FAMILIES.split(","))}
BASE_FORM = {form: word for word, forms in FORMS.items() for form in forms}
