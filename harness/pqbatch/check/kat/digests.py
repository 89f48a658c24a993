"""PQClean's two digests and SUPERCOP's two checksums, made by an implementation."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pqbatch.check.differences import byte_difference
from pqbatch.check.kat import salsa
from pqbatch.check.kat.records import official_requests, respond_together
from pqbatch.check.kat.streams import supercop_stream, surf_stream
from pqbatch.check.kat.transcript import Transcript
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Implementation
from pqbatch.plugins.execution import OK, Executor, status_name
from pqbatch.plugins.randomness import Generator

NISTKAT, TESTVECTORS = PQCLEAN = ("nistkat-sha256", "testvectors-sha256")
SMALL, BIG = SUPERCOP = ("checksumsmall", "checksumbig")
NAMES = PQCLEAN + SUPERCOP

_TESTVECTORS_KEM_ROUNDS = 5
_TESTVECTORS_MESSAGES = (0, 1, 4, 16, 64, 256, 1024)
# Rounds, and the longest message.
_CHECKSUM_SIZES = {SMALL: (8, 128), BIG: (64, 4096)}
_ALTERATIONS = 3
_BARE_PRODUCT = re.compile(r"define\s+CRYPTO_CIPHERTEXTBYTES\s+(\d{1,9})\s*\*\s*([1-9]\d{0,2})\b")


@dataclass(frozen=True)
class Bundle:
    """How SUPERCOP's test sees a KEM whose fields hold several items."""

    items: int = 1  # that one call makes of the implementation's, all drawing from one stream
    # With a size of bare `1088*4`, the test's `random % SIZE` alters only every fourth byte.
    bare_factor: int = 1


SINGLE = Bundle()


def bare_factor(api_h: str) -> int:
    """Return N if the text defines the ciphertext's size as `M*N`, with no parentheses; else 1."""
    found = _BARE_PRODUCT.search(api_h)
    return int(found[2]) if found else 1


def bundle_for(api_h: str, implementation: Implementation) -> Bundle:
    """Return how SUPERCOP's test of a primitive with that header would call the implementation."""
    found = _BARE_PRODUCT.search(api_h)
    if not found or implementation.kind is not kinds.KEM:
        return SINGLE
    size, factor = implementation.operations["encaps"].outputs[0].size, int(found[2])
    items = {int(found[1]): factor, int(found[1]) * factor: 1}
    return Bundle(items[size], factor) if size in items else SINGLE


def applies_to(name: str, implementation: Implementation) -> bool:
    return name == NISTKAT or implementation.kind in (kinds.KEM, kinds.SIGNATURE)


def make_digest(
    executor: Executor, configuration: Configuration, name: str, bundle: Bundle = SINGLE
) -> str:
    """Return the digest of one of NAMES, once every lane has given the answers behind it."""
    transcript = Transcript(executor)
    digest = _digest(transcript, configuration, name, bundle)
    _fill_lanes(transcript, configuration, name)
    return digest


def require_digest(
    executor: Executor,
    configuration: Configuration,
    name: str,
    expected: str,
    reference: Configuration | None = None,
    bundle: Bundle = SINGLE,
) -> None:
    """Raise a FaultError unless every lane gives the digest. The reference places a mismatch."""
    transcript = Transcript(executor)
    digest = _digest(transcript, configuration, name, bundle)
    if digest == expected:
        _fill_lanes(transcript, configuration, name)
        return
    evidence = [f"{name}: got {digest}, expected {expected}"]
    if reference and reference.implementation is not configuration.implementation:
        executor.close()  # wrong code may have damaged its process
        right = Transcript(executor)
        theirs = _digest(right, reference, name, bundle)
        if theirs == expected:
            evidence += transcript.first_difference(right)
        else:
            evidence.append(
                f"The reference {reference} does not give it either; is it for another parameter "
                "set, or another version of the scheme?"
            )
    raise FaultError(str(configuration.implementation), f"disagrees with its {name}", *evidence)


def _fill_lanes(transcript: Transcript, configuration: Configuration, name: str) -> None:
    implementation = configuration.implementation
    if implementation.lanes == 1:
        return
    transcript.replay_in_every_lane(configuration)
    if name == NISTKAT:
        # Copies of one record cannot show lanes that are swapped.
        for request in list(official_requests(implementation, implementation.lanes))[1:]:
            transcript.record = request.count
            respond_together(transcript, configuration, [request])
        transcript.replay_in_every_lane(configuration)


def _digest(transcript: Transcript, configuration: Configuration, name: str, bundle: Bundle) -> str:
    implementation = configuration.implementation
    if not applies_to(name, implementation):
        raise UnavailableError(f"a {implementation.kind.name} has no {name}")
    if implementation.seed_bytes:
        raise UnavailableError(f"its secret key is a seed, and {name} covers the expanded key")
    if name == NISTKAT:
        requests = list(official_requests(implementation, 1))
        return respond_together(transcript, configuration, requests)[0].sha256()
    is_kem = implementation.kind is kinds.KEM
    if name == TESTVECTORS:
        api = _TestApi(transcript, configuration, surf_stream(), 1)
        lines = _kem_vectors(api) if is_kem else _signature_vectors(api)
        return hashlib.sha256("".join(f"{line.hex()}\n" for line in lines).encode()).hexdigest()
    api = _TestApi(transcript, configuration, supercop_stream(), bundle.items)
    rounds, longest = _CHECKSUM_SIZES[name]
    if is_kem:
        return salsa.checksum(_kem_checksummed(api, rounds, bundle.bare_factor))
    return salsa.checksum(_signature_checksummed(api, rounds, longest))


@dataclass
class _TestApi:
    """An implementation as the C test programs see it: one call at a time, on one stream."""

    transcript: Transcript
    configuration: Configuration
    random: Generator
    items: int

    def records(self, count: int) -> Iterator[int]:
        for number in range(count):
            self.transcript.record = number
            yield number

    def attempt(self, name: str, **inputs: bytes) -> tuple[int, list[bytes]]:
        """Return the worst status, and the outputs."""
        operation = self.configuration.implementation.operations[name]
        parts = [
            {key: _part(value, item, self.items) for key, value in inputs.items()}
            for item in range(self.items)
        ]
        sources = [self.random] * self.items
        results = self.transcript.run(self.configuration, operation, parts, sources)
        outputs = [b"".join(r.outputs[made.name] for r in results) for made in operation.outputs]
        return next((r.status for r in results if r.status != OK), OK), outputs

    def call(self, name: str, **inputs: bytes) -> list[bytes]:
        status, outputs = self.attempt(name, **inputs)
        if status != OK:
            raise self._broken(name, f"status: got {status_name(status)}, expected OK")
        return outputs

    def exchange(self) -> list[bytes]:
        """Return pk, sk, ct, and the shared secret as each party has it."""
        pk, sk = self.call("keygen")
        ct, sent = self.call("encaps", pk=pk)
        (received,) = self.call("decaps", sk=sk, ct=ct)
        if found := byte_difference("ss", received, sent):
            raise self._broken("decaps", found)
        return [pk, sk, ct, sent, received]

    def detached(self, pk: bytes, sk: bytes, msg: bytes) -> bytes:
        (sig,) = self.call("sign", sk=sk, msg=msg)
        self.call("verify", pk=pk, msg=msg, sig=sig)
        return sig

    def attached(self, pk: bytes, sk: bytes, msg: bytes) -> bytes:
        if "sign-attached" in self.configuration.implementation.operations:
            return self.call("sign-attached", sk=sk, msg=msg)[0]
        return self.detached(pk, sk, msg) + msg

    def _broken(self, name: str, how: str) -> FaultError:
        culprit, place = str(self.configuration.implementation), f"record {self.transcript.record}"
        return FaultError(culprit, f"{name} fails the round trip", f"{place}, {how}")


def _part(value: bytes, item: int, items: int) -> bytes:
    size = len(value) // items
    return value[item * size : (item + 1) * size]


def _kem_vectors(api: _TestApi) -> Iterator[bytes]:
    for _ in api.records(_TESTVECTORS_KEM_ROUNDS):
        yield from api.exchange()


def _signature_vectors(api: _TestApi) -> Iterator[bytes]:
    for number in api.records(len(_TESTVECTORS_MESSAGES)):
        msg = api.random.draw(_TESTVECTORS_MESSAGES[number])
        pk, sk = api.call("keygen")
        yield from (pk, sk, api.attached(pk, sk, msg), api.detached(pk, sk, msg))


def _kem_checksummed(api: _TestApi, rounds: int, factor: int) -> Iterator[bytes]:
    choices = salsa.Inputs()
    for _ in api.records(rounds):
        values = api.exchange()
        yield from values
        sk, ct = values[1], bytearray(values[2])
        for _ in range(_ALTERATIONS):
            # C leaves the order of these two draws open. The published values have this one.
            step = 1 + choices.below(255)
            index = choices.below(len(ct) // factor) * factor
            ct[index] = (ct[index] + step) % 256
            status, (ss,) = api.attempt("decaps", sk=sk, ct=bytes(ct))
            yield ss if status == OK else bytes(ct)


def _signature_checksummed(api: _TestApi, rounds: int, longest: int) -> Iterator[bytes]:
    choices = salsa.Inputs()
    for _ in api.records(rounds):
        length = choices.below(longest + 1)
        pk, sk = api.call("keygen")
        msg = choices.draw(length)
        yield from (pk, sk, api.attached(pk, sk, msg), msg)
        # The test goes on to alter the signed message, which adds nothing but uses up draws.
        for _ in range(2 * _ALTERATIONS):
            choices.draw(0)
