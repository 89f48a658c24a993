"""The Kuznyechik CTR_DRBG, on the cipher of PyPI's gostcrypto."""

from gostcrypto.gostcipher import GOST34122015Kuznechik


class KuznyechikGenerator:
    def __init__(self, seed):
        self.state = bytes(48)
        self.draw(0)
        self.state = bytes(a ^ b for a, b in zip(self.state, seed, strict=True))

    def draw(self, length):
        cipher = GOST34122015Kuznechik(bytearray(self.state[:32]))
        counter = int.from_bytes(self.state[32:], "big")
        counters = ((counter + 1 + step) % 2**128 for step in range(-(-length // 16) + 3))
        stream = b"".join(cipher.encrypt(bytearray(each.to_bytes(16, "big"))) for each in counters)
        self.state = stream[-48:]
        return stream[:length]
