"""The toy KEM of support/plugins/toy_kem.c in Python, to give it known answers."""

import hashlib

from pqbatch.plugins.randomness import NistGenerator


def mix(a, b):
    product = (a ^ (b << 7 | b >> 57)) * 0xD6E8FEB86659FD93 % 2**64
    return product ^ (product >> 32)


def records(count):
    master = NistGenerator(bytes(range(48)))
    for index in range(count):
        seed = master.draw(48)
        generator = NistGenerator(seed)
        sk, message = (int.from_bytes(generator.draw(8), "little") for _ in range(2))
        pk = mix(sk, 1)
        words = {"pk": pk, "sk": sk, "ct": message ^ pk, "ss": mix(message, pk)}
        lines = [
            f"{name} = {word.to_bytes(8, 'little').hex().upper()}" for name, word in words.items()
        ]
        yield "\n".join([f"count = {index}", f"seed = {seed.hex().upper()}", *lines, ""])


def rsp(count):
    return "# toy\n\n" + "".join(f"{record}\n" for record in records(count))


KAT_SHA256 = hashlib.sha256(next(records(1)).encode()).hexdigest()
PRIMITIVES_TOML = f"""format_version = 1
[primitives.toy]
kind = "kem"
reference = "plain"
kat_sha256 = "{KAT_SHA256}"
aliases = {{ pqclean = "their-toy" }}
warning = "a <script>toy</script>, not a scheme"
"""
