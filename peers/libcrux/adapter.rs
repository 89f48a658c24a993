//! libcrux's ML-KEM and ML-DSA, on the back end for the processor that it is built for. A loaded
//! ML-KEM key is its unpacked one. It leaves the checks of a key to its caller, who makes them here.

pub mod pqbatch {
    include!(concat!(env!("PQBATCH_INCLUDE"), "/pqbatch/adapter.rs"));
}

use pqbatch::{Entry, Kem, Keys, LOADS_KEYS, Signer, TAKES_CONTEXT, random};

const BACKEND: &std::ffi::CStr = if cfg!(target_feature = "avx2") {
    c"avx2"
} else if cfg!(target_feature = "neon") {
    c"neon"
} else {
    c"portable"
};

macro_rules! use_backend {
    ($library:ident::$set:ident) => {
        #[cfg(target_feature = "avx2")]
        use $library::$set::avx2 as backend;
        #[cfg(target_feature = "neon")]
        use $library::$set::neon as backend;
        #[cfg(not(any(target_feature = "avx2", target_feature = "neon")))]
        use $library::$set::portable as backend;
    };
}

macro_rules! ml_kem {
    ($name:literal, $set:ident, $public:ident, $pair:ident) => {{
        use_backend!(libcrux_ml_kem::$set);
        use backend::unpacked;
        struct Set;

        impl Keys for Set {
            const ABILITIES: u32 = LOADS_KEYS;
            type Public = unpacked::$public;
            type Secret = unpacked::$pair;

            fn keygen(pk: &mut [u8], sk: &mut [u8]) {
                let pair = backend::generate_key_pair(random());
                pk.copy_from_slice(pair.pk());
                sk.copy_from_slice(pair.sk());
            }

            fn public(pk: &[u8]) -> Option<Self::Public> {
                let packed = pk.try_into().ok().filter(backend::validate_public_key)?;
                let mut key = unpacked::init_public_key();
                unpacked::unpacked_public_key(&packed, &mut key);
                Some(key)
            }

            fn secret(sk: &[u8]) -> Option<Self::Secret> {
                let packed = sk.try_into().ok().filter(backend::validate_private_key_only)?;
                let mut key = unpacked::init_key_pair();
                unpacked::key_pair_from_private_mut(&packed, &mut key);
                Some(key)
            }
        }

        impl Kem for Set {
            fn encaps(key: &Self::Public, ct: &mut [u8], ss: &mut [u8]) {
                let (ciphertext, secret) = unpacked::encapsulate(key, random());
                ct.copy_from_slice(ciphertext.as_slice());
                ss.copy_from_slice(&secret);
            }

            fn decaps(key: &Self::Secret, ct: &[u8], ss: &mut [u8]) {
                ss.copy_from_slice(&unpacked::decapsulate(key, &ct.try_into().unwrap()));
            }

            fn encaps_from_bytes(pk: &[u8], ct: &mut [u8], ss: &mut [u8]) -> Option<()> {
                let key = pk.try_into().ok().filter(backend::validate_public_key)?;
                let (ciphertext, secret) = backend::encapsulate(&key, random());
                ct.copy_from_slice(ciphertext.as_slice());
                ss.copy_from_slice(&secret);
                Some(())
            }

            fn decaps_from_bytes(sk: &[u8], ct: &[u8], ss: &mut [u8]) -> Option<()> {
                let key = sk.try_into().ok().filter(backend::validate_private_key_only)?;
                ss.copy_from_slice(&backend::decapsulate(&key, &ct.try_into().ok()?));
                Some(())
            }
        }

        Entry::kem::<Set>($name, c"libcrux-ml-kem").on(BACKEND)
    }};
}

macro_rules! ml_dsa {
    ($name:literal, $set:ident, $public:ident, $secret:ident, $signature:ident) => {{
        use_backend!(libcrux_ml_dsa::$set);
        use libcrux_ml_dsa::$set::{$public, $secret, $signature};
        struct Set;

        impl Keys for Set {
            const ABILITIES: u32 = TAKES_CONTEXT;
            type Public = $public;
            type Secret = $secret;

            fn keygen(pk: &mut [u8], sk: &mut [u8]) {
                let pair = backend::generate_key_pair(random());
                pk.copy_from_slice(pair.verification_key.as_slice());
                sk.copy_from_slice(pair.signing_key.as_slice());
            }

            fn public(pk: &[u8]) -> Option<$public> {
                pk.try_into().ok().map($public::new)
            }

            fn secret(sk: &[u8]) -> Option<$secret> {
                sk.try_into().ok().map($secret::new)
            }
        }

        impl Signer for Set {
            fn sign(key: &$secret, msg: &[u8], context: &[u8], sig: &mut [u8]) -> Option<()> {
                sig.copy_from_slice(backend::sign(key, msg, context, random()).ok()?.as_slice());
                Some(())
            }

            fn verify(key: &$public, msg: &[u8], context: &[u8], sig: &[u8]) -> Option<()> {
                backend::verify(key, msg, context, &$signature::new(sig.try_into().ok()?)).ok()
            }
        }

        Entry::signer::<Set>($name, c"libcrux-ml-dsa").on(BACKEND)
    }};
}

static SCHEMES: &[Entry] = &[
    ml_kem!(c"ML-KEM-512", mlkem512, MlKem512PublicKeyUnpacked, MlKem512KeyPairUnpacked),
    ml_kem!(c"ML-KEM-768", mlkem768, MlKem768PublicKeyUnpacked, MlKem768KeyPairUnpacked),
    ml_kem!(c"ML-KEM-1024", mlkem1024, MlKem1024PublicKeyUnpacked, MlKem1024KeyPairUnpacked),
    ml_dsa!(c"ML-DSA-44", ml_dsa_44, MLDSA44VerificationKey, MLDSA44SigningKey, MLDSA44Signature),
    ml_dsa!(c"ML-DSA-65", ml_dsa_65, MLDSA65VerificationKey, MLDSA65SigningKey, MLDSA65Signature),
    ml_dsa!(c"ML-DSA-87", ml_dsa_87, MLDSA87VerificationKey, MLDSA87SigningKey, MLDSA87Signature),
];
