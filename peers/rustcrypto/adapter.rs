//! RustCrypto's ML-KEM, ML-DSA and SLH-DSA. The crates would rather keep a secret key as its seed,
//! but they also take the standards' expanded keys, which make the job that of the other libraries.
#![allow(deprecated)]

pub mod pqbatch {
    include!(concat!(env!("PQBATCH_INCLUDE"), "/pqbatch/adapter.rs"));
}

use pqbatch::{Entry, Kem, Keys, LOADS_KEYS, Signer, TAKES_CONTEXT, random};

macro_rules! ml_kem {
    ($name:literal, $set:ident) => {{
        use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport};
        struct Set;

        impl Keys for Set {
            const ABILITIES: u32 = LOADS_KEYS;
            type Public = ml_kem::EncapsulationKey<ml_kem::$set>;
            type Secret = ml_kem::DecapsulationKey<ml_kem::$set>;

            fn keygen(pk: &mut [u8], sk: &mut [u8]) {
                let key = Self::Secret::from_seed(random::<64>().into());
                pk.copy_from_slice(&key.encapsulation_key().to_bytes());
                sk.copy_from_slice(&key.to_expanded_bytes());
            }

            fn public(pk: &[u8]) -> Option<Self::Public> {
                Self::Public::new(pk.try_into().ok()?).ok()
            }

            fn secret(sk: &[u8]) -> Option<Self::Secret> {
                Self::Secret::from_expanded(sk.try_into().ok()?).ok()
            }
        }

        impl Kem for Set {
            fn encaps(key: &Self::Public, ct: &mut [u8], ss: &mut [u8]) {
                let (ciphertext, secret) = key.encapsulate_deterministic(&random::<32>().into());
                ct.copy_from_slice(&ciphertext);
                ss.copy_from_slice(&secret);
            }

            fn decaps(key: &Self::Secret, ct: &[u8], ss: &mut [u8]) {
                ss.copy_from_slice(&key.decapsulate(ct.try_into().unwrap()));
            }
        }

        Entry::kem::<Set>($name, c"ml-kem")
    }};
}

macro_rules! ml_dsa {
    ($name:literal, $set:ident) => {{
        use ml_dsa::Keypair;
        struct Set;

        impl Keys for Set {
            const ABILITIES: u32 = LOADS_KEYS | TAKES_CONTEXT;
            type Public = ml_dsa::VerifyingKey<ml_dsa::$set>;
            type Secret = ml_dsa::ExpandedSigningKey<ml_dsa::$set>;

            fn keygen(pk: &mut [u8], sk: &mut [u8]) {
                let key = ml_dsa::SigningKey::<ml_dsa::$set>::from_seed(&random::<32>().into());
                pk.copy_from_slice(&key.verifying_key().encode());
                sk.copy_from_slice(&key.expanded_key().to_expanded());
            }

            fn public(pk: &[u8]) -> Option<Self::Public> {
                pk.try_into().ok().map(Self::Public::decode)
            }

            fn secret(sk: &[u8]) -> Option<Self::Secret> {
                sk.try_into().ok().map(Self::Secret::from_expanded)
            }
        }

        impl Signer for Set {
            fn sign(key: &Self::Secret, msg: &[u8], context: &[u8], sig: &mut [u8]) -> Option<()> {
                let prefix = [0, context.len().try_into().ok()?];
                let made = key.sign_internal(&[&prefix, context, msg], &random::<32>().into());
                sig.copy_from_slice(&made.encode());
                Some(())
            }

            fn verify(key: &Self::Public, msg: &[u8], context: &[u8], sig: &[u8]) -> Option<()> {
                let signature = sig.try_into().ok()?;
                key.verify_with_context(msg, context, &signature).then_some(())
            }
        }

        Entry::signer::<Set>($name, c"ml-dsa")
    }};
}

/// A key is its few bytes, so there is nothing to load.
macro_rules! slh_dsa {
    ($name:literal, $set:ident, $n:literal) => {{
        struct Set;

        impl Keys for Set {
            const ABILITIES: u32 = TAKES_CONTEXT;
            type Public = slh_dsa::VerifyingKey<slh_dsa::$set>;
            type Secret = slh_dsa::SigningKey<slh_dsa::$set>;

            fn keygen(pk: &mut [u8], sk: &mut [u8]) {
                let seeds = random::<{ 3 * $n }>();
                let seed = |index: usize| &seeds[index * $n..][..$n];
                let key = Self::Secret::slh_keygen_internal(seed(0), seed(1), seed(2));
                pk.copy_from_slice(&key.as_ref().to_bytes());
                sk.copy_from_slice(&key.to_bytes());
            }

            fn public(pk: &[u8]) -> Option<Self::Public> {
                pk.try_into().ok()
            }

            fn secret(sk: &[u8]) -> Option<Self::Secret> {
                sk.try_into().ok()
            }
        }

        impl Signer for Set {
            fn sign(key: &Self::Secret, msg: &[u8], context: &[u8], sig: &mut [u8]) -> Option<()> {
                let made = key.try_sign_with_context(msg, context, Some(&random::<$n>()));
                sig.copy_from_slice(&made.ok()?.to_bytes());
                Some(())
            }

            fn verify(key: &Self::Public, msg: &[u8], context: &[u8], sig: &[u8]) -> Option<()> {
                let signature = sig.try_into().ok()?;
                key.try_verify_with_context(msg, context, &signature).ok()
            }
        }

        Entry::signer::<Set>($name, c"slh-dsa")
    }};
}

static SCHEMES: &[Entry] = &[
    ml_kem!(c"ML-KEM-512", MlKem512),
    ml_kem!(c"ML-KEM-768", MlKem768),
    ml_kem!(c"ML-KEM-1024", MlKem1024),
    ml_dsa!(c"ML-DSA-44", MlDsa44),
    ml_dsa!(c"ML-DSA-65", MlDsa65),
    ml_dsa!(c"ML-DSA-87", MlDsa87),
    slh_dsa!(c"SLH-DSA-SHA2-128s", Sha2_128s, 16),
    slh_dsa!(c"SLH-DSA-SHA2-128f", Sha2_128f, 16),
    slh_dsa!(c"SLH-DSA-SHA2-192s", Sha2_192s, 24),
    slh_dsa!(c"SLH-DSA-SHA2-192f", Sha2_192f, 24),
    slh_dsa!(c"SLH-DSA-SHA2-256s", Sha2_256s, 32),
    slh_dsa!(c"SLH-DSA-SHA2-256f", Sha2_256f, 32),
    slh_dsa!(c"SLH-DSA-SHAKE-128s", Shake128s, 16),
    slh_dsa!(c"SLH-DSA-SHAKE-128f", Shake128f, 16),
    slh_dsa!(c"SLH-DSA-SHAKE-192s", Shake192s, 24),
    slh_dsa!(c"SLH-DSA-SHAKE-192f", Shake192f, 24),
    slh_dsa!(c"SLH-DSA-SHAKE-256s", Shake256s, 32),
    slh_dsa!(c"SLH-DSA-SHAKE-256f", Shake256f, 32),
];
