//! graviola's ML-KEM-768. It cannot import an expanded secret key, so its key here is the seed.

pub mod pqbatch {
    include!(concat!(env!("PQBATCH_INCLUDE"), "/pqbatch/adapter.rs"));
}

use graviola::key_agreement::mlkem768::{Ciphertext, DecapKey, EncapKey, Message};
use pqbatch::{Entry, Kem, Keys, LOADS_KEYS, SEED_KEY, random};

struct MlKem768;

impl Keys for MlKem768 {
    const ABILITIES: u32 = LOADS_KEYS | SEED_KEY;
    const SEED_BYTES: usize = 64;
    type Public = EncapKey;
    type Secret = DecapKey;

    fn keygen(pk: &mut [u8], sk: &mut [u8]) {
        let seed = random();
        pk.copy_from_slice(&DecapKey::keygen_internal(&seed).encapsulation_key().as_bytes());
        sk.copy_from_slice(&seed);
    }

    fn public(pk: &[u8]) -> Option<EncapKey> {
        EncapKey::from_bytes(pk.try_into().ok()?).ok()
    }

    fn secret(sk: &[u8]) -> Option<DecapKey> {
        Some(DecapKey::keygen_internal(sk.try_into().ok()?))
    }
}

fn encaps_once(key: EncapKey, ct: &mut [u8], ss: &mut [u8]) {
    let (secret, ciphertext) = key.encaps_internal(Message(random()));
    ct.copy_from_slice(ciphertext.as_ref());
    ss.copy_from_slice(secret.as_ref());
}

impl Kem for MlKem768 {
    /// Encapsulating uses a key up, so whoever keeps one must copy it.
    fn encaps(key: &EncapKey, ct: &mut [u8], ss: &mut [u8]) {
        encaps_once(key.clone(), ct, ss);
    }

    fn encaps_from_bytes(pk: &[u8], ct: &mut [u8], ss: &mut [u8]) -> Option<()> {
        Self::public(pk).map(|key| encaps_once(key, ct, ss))
    }

    fn decaps(key: &DecapKey, ct: &[u8], ss: &mut [u8]) {
        let ciphertext = Ciphertext::from(<[u8; 1088]>::try_from(ct).unwrap());
        ss.copy_from_slice(key.decaps_internal(&ciphertext).as_ref());
    }
}

static SCHEMES: &[Entry] = &[Entry::kem::<MlKem768>(c"ML-KEM-768", c"graviola")];
