"""Digests that others have published, and the implementation that computes them soonest."""

# From SUPERCOP 20260330, and from PQClean's META.yml files.
SABER_SMALL = "7db6234d39aeeac0b47f3c8937a25c26896377684df306f3228e933844abfa90"
SABER_BIG = "b890860371016f2ce2de18971bf8fb6c1bdaf666329e5085b8f5dc431d30b4e3"
SABERX4_SMALL = "e92381032c663989355d85072f529031fb2f9f8fd47bb28337ef078b25cc9549"
SABER_NISTKAT = "c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e"
SPHINCS_VECTORS = "7cb7d26fa2354a6ab92a908cb03f31a5ac7677a1c3f32310e6b2a7602cb17f68"

# SHA-256 of deterministic signatures of b"message" under the context b"context", with the key from
# the seed 0, 1, 2, ..., as `openssl genpkey` and `openssl pkeyutl` 4.0 make them.
OPENSSL_SLH_DSA = {
    "sha2-128s": "7a761609d23a469cf8ce2d35acc603177b7f083b748493561fe57fd34bc2a6c7",
    "sha2-128f": "8cf6744657b5f19defae315b07dd467376357b6b67ea48d289139cc9a8a7ec2c",
    "sha2-192s": "593dad4fa2e51eab3539ac28db7ddde277bc8f3068eab3e63862bf417331a5aa",
    "sha2-192f": "33a43b99830ebb6b49df8896b25758dcf885d45ac5f3071cb6ea76edec62c72f",
    "sha2-256s": "6d38fab0d2e1a4d3ad5ae2425c017562e0e00b80ee04e20ff1976fb38380e705",
    "sha2-256f": "886f2dbaf1290936da7524d97f0550c8d519b572de36df9b69edf15582fd7f01",
    "shake-128s": "e24064f4afe2ee40557c33edc82b3e46d05e7ff5abb6da082c5c08a2a8f5d19f",
    "shake-128f": "8907c75a4dfdb1e57906686ed40a980886ee7893f75c1b82b598017aca3019e4",
    "shake-192s": "5b4e4026c1c7079076edc002683fe9f3b8566ef8cddf9f2b446124db18026dac",
    "shake-192f": "9abfcf564852cd3b9fe98f49e2248adbc6e7e125df85aa5a143d9c42918bc662",
    "shake-256s": "1d8545337ddaf26b041b4bedb1e598c42ad97b7c30aabdef1a06f200ed5418af",
    "shake-256f": "86d0c942ea9b8cccecd5353f033ce609b88ec81c2f4ed79a1419514dc9c0629a",
}


def widest(catalog, primitive):
    runnable = [e for e in catalog.of_primitive(primitive) if not catalog.why_not_runnable(e)]
    on_the_cpu = [e for e in runnable if not e.emulated and e.name != "cuda"]
    return max(on_the_cpu, key=lambda e: e.lanes <= 16 and e.lanes)
