"""What other projects call the fields of a record. Names particular to a scheme are in its data."""

import re

from pqbatch.plugins import kinds


def squash(name: str) -> str:
    """Return a name without what its spellings differ in."""
    return re.sub(r"[\s_.-]", "", name.lower())


def _by_spelling(**spellings: str) -> dict[str, str]:
    return {theirs: ours for ours, text in spellings.items() for theirs in [ours, *text.split()]}


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


KEYS = _by_spelling(
    pk="ek vk pub pubkey publickey encapsulationkey verificationkey verifyingkey",
    sk="dk priv privkey privatekey secretkey decapsulationkey signingkey",
)
OF_KIND = {
    kinds.KEM: KEYS | _by_spelling(ct="c ciphertext", ss="k sharedsecret sharedsecreta sharedkey"),
    kinds.SIGNATURE: KEYS
    | _by_spelling(msg="m message", sig="signature", sm="signedmessage", context="ctx"),
}
OF_ANY_KIND = {"seed": "seed"} | OF_KIND[kinds.KEM] | OF_KIND[kinds.SIGNATURE]
# The fields that are plain bytes of any length, none included.
FREE_FORM = ("msg", "context")

# The randomness of one operation.
COINS = {
    "keygen": _words(
        "keypaircoins keygencoins keycoins keypairseed keygenseed keygenerationseed keyseed"
    ),
    "encaps": _words(
        "enccoins encapcoins encapscoins encapsulationcoins encseed encapseed encapsseed "
        "encapsulationseed eseed"
    ),
    "sign": _words("signcoins sigcoins signingrandomness additionalrandomness addrnd optrand"),
}
# Randomness whose operation is told by its length.
LOOSE_COINS = _words("coins entropy randomness random rand rnd rng seed")

COUNTERS = _words("count tcid index testcase")
PARAMETER_SETS = _words("parameterset paramset params algorithm alg scheme")
# These never change a result, even where their value could be hexadecimal.
REMARKS = _words("comment reason description note name title date version source flags id tgid")

# Each says that the record must be accepted (True) or rejected, if its value is a yes.
_VERDICTS = dict.fromkeys(
    _words("result expected expectedresult expect verdict outcome status"), True
)
_FLAGS = dict.fromkeys(
    _words("testpassed passed pass valid isvalid verify verifies verified ok shouldpass"), True
) | dict.fromkeys(_words("invalid fail fails mustfail shouldfail reject mustreject"), False)
_YES = _words("pass passed p true valid ok success accept accepted yes good")
_NO = _words("fail failed failure f false invalid error reject rejected no bad")


def is_verdict(name: str) -> bool:
    return name in _VERDICTS or name in _FLAGS


def says_yes(text: str) -> bool | None:
    """Go by the first word, since NIST follows it with a cause: F (3 - S changed)."""
    word = re.split(r"[^a-z]", text.strip("\"'").lower(), maxsplit=1)[0]
    return True if word in _YES else False if word in _NO else None


def is_accepted(name: str, text: str) -> bool | None:
    """Read a verdict. `result = 0` is None, since it is success in C and failure elsewhere."""
    yes = {"0": False, "1": True}.get(text, says_yes(text)) if name in _FLAGS else says_yes(text)
    return None if yes is None else yes == _FLAGS.get(name, True)
