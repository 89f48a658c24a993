// The adapter interface of adapter.h, for Rust. An adapter includes this file, implements `Kem` or
// `Signer` for each scheme, and lists them in `static SCHEMES: &[Entry]`.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

pub const LOADS_KEYS: u32 = 1;
pub const SEED_KEY: u32 = 2;
pub const TAKES_CONTEXT: u32 = 4;

pub trait Keys {
    const ABILITIES: u32;
    /// The length of a secret key, if it is a seed.
    const SEED_BYTES: usize = 0;
    type Public;
    type Secret;
    fn keygen(pk: &mut [u8], sk: &mut [u8]);
    fn public(pk: &[u8]) -> Option<Self::Public>;
    fn secret(sk: &[u8]) -> Option<Self::Secret>;
}

pub trait Kem: Keys {
    fn encaps(key: &Self::Public, ct: &mut [u8], ss: &mut [u8]);
    fn decaps(key: &Self::Secret, ct: &[u8], ss: &mut [u8]);

    /// Replace these two where the library has a quicker way for a key that is used once.
    fn encaps_from_bytes(pk: &[u8], ct: &mut [u8], ss: &mut [u8]) -> Option<()> {
        Self::public(pk).map(|key| Self::encaps(&key, ct, ss))
    }
    fn decaps_from_bytes(sk: &[u8], ct: &[u8], ss: &mut [u8]) -> Option<()> {
        Self::secret(sk).map(|key| Self::decaps(&key, ct, ss))
    }
}

pub trait Signer: Keys {
    /// Fills all of `sig`.
    fn sign(key: &Self::Secret, msg: &[u8], context: &[u8], sig: &mut [u8]) -> Option<()>;
    fn verify(key: &Self::Public, msg: &[u8], context: &[u8], sig: &[u8]) -> Option<()>;
}

/// The only source of randomness.
pub fn random<const N: usize>() -> [u8; N] {
    unsafe extern "C" {
        fn pqbatch_random(out: *mut u8, length: usize);
    }
    let mut out = [0; N];
    unsafe { pqbatch_random(out.as_mut_ptr(), N) };
    out
}

type Call = unsafe fn(&mut Item) -> Option<()>;

pub struct Entry {
    name: &'static CStr,
    library: &'static CStr,
    backend: &'static CStr,
    kind: u32,
    abilities: u32,
    seed_bytes: usize,
    keygen: Call,
    load: Call,
    unload: Call,
    with_public: Call,
    with_secret: Call,
}

impl Entry {
    /// `library` is the name of the crate that has the scheme.
    pub const fn kem<T: Kem>(name: &'static CStr, library: &'static CStr) -> Self {
        Self::new::<T>(name, library, 1, encaps::<T>, decaps::<T>)
    }

    pub const fn signer<T: Signer>(name: &'static CStr, library: &'static CStr) -> Self {
        Self::new::<T>(name, library, 2, verify::<T>, sign::<T>)
    }

    pub const fn on(self, backend: &'static CStr) -> Self {
        Self { backend, ..self }
    }

    const fn new<T: Keys>(
        name: &'static CStr,
        library: &'static CStr,
        kind: u32,
        with_public: Call,
        with_secret: Call,
    ) -> Self {
        Self {
            name,
            library,
            backend: c"",
            kind,
            abilities: T::ABILITIES,
            seed_bytes: T::SEED_BYTES,
            keygen: keygen::<T>,
            load: load::<T>,
            unload: unload::<T>,
            with_public,
            with_secret,
        }
    }
}

#[repr(C)]
struct Scheme {
    name: *const c_char,
    library: *const c_char,
    version: *const c_char,
    backend: *const c_char,
    kind: u32,
    abilities: u32,
    pk_bytes: usize,
    sk_bytes: usize,
    ct_bytes: usize,
    ss_bytes: usize,
    sig_bytes: usize,
    handle: *const Entry,
}

#[repr(C)]
struct Item {
    scheme: &'static Scheme,
    loaded: *mut c_void,
    pk: *mut u8,
    sk: *mut u8,
    ct: *mut u8,
    ss: *mut u8,
    msg: *mut u8,
    context: *mut u8,
    sig: *mut u8,
    msg_bytes: usize,
    context_bytes: usize,
    sig_bytes: usize,
    is_deterministic: bool,
    is_internal: bool,
}

// Everything below trusts pqbatch to give each field with the length that the scheme states.

unsafe fn input<'a>(data: *mut u8, length: usize) -> &'a [u8] {
    match length {
        0 => &[],
        _ => unsafe { slice::from_raw_parts(data, length) },
    }
}

unsafe fn output<'a>(data: *mut u8, length: usize) -> &'a mut [u8] {
    unsafe { slice::from_raw_parts_mut(data, length) }
}

unsafe fn keygen<T: Keys>(item: &mut Item) -> Option<()> {
    let sizes = item.scheme;
    unsafe { T::keygen(output(item.pk, sizes.pk_bytes), output(item.sk, sizes.sk_bytes)) };
    Some(())
}

unsafe fn public<T: Keys>(item: &Item) -> Option<T::Public> {
    T::public(unsafe { input(item.pk, item.scheme.pk_bytes) })
}

unsafe fn secret<T: Keys>(item: &Item) -> Option<T::Secret> {
    T::secret(unsafe { input(item.sk, item.scheme.sk_bytes) })
}

unsafe fn load<T: Keys>(item: &mut Item) -> Option<()> {
    item.loaded = match item.sk.is_null() {
        true => Box::into_raw(Box::new(unsafe { public::<T>(item) }?)).cast(),
        false => Box::into_raw(Box::new(unsafe { secret::<T>(item) }?)).cast(),
    };
    Some(())
}

unsafe fn unload<T: Keys>(item: &mut Item) -> Option<()> {
    let key = std::mem::replace(&mut item.loaded, ptr::null_mut());
    match item.sk.is_null() {
        true => drop(unsafe { Box::<T::Public>::from_raw(key.cast()) }),
        false => drop(unsafe { Box::<T::Secret>::from_raw(key.cast()) }),
    }
    Some(())
}

unsafe fn encaps<T: Kem>(item: &mut Item) -> Option<()> {
    let sizes = item.scheme;
    unsafe {
        let (ct, ss) = (output(item.ct, sizes.ct_bytes), output(item.ss, sizes.ss_bytes));
        match item.loaded.cast::<T::Public>().as_ref() {
            Some(key) => T::encaps(key, ct, ss),
            None => T::encaps_from_bytes(input(item.pk, sizes.pk_bytes), ct, ss)?,
        }
    }
    Some(())
}

unsafe fn decaps<T: Kem>(item: &mut Item) -> Option<()> {
    let sizes = item.scheme;
    unsafe {
        let (ct, ss) = (input(item.ct, sizes.ct_bytes), output(item.ss, sizes.ss_bytes));
        match item.loaded.cast::<T::Secret>().as_ref() {
            Some(key) => T::decaps(key, ct, ss),
            None => T::decaps_from_bytes(input(item.sk, sizes.sk_bytes), ct, ss)?,
        }
    }
    Some(())
}

unsafe fn sign<T: Signer>(item: &mut Item) -> Option<()> {
    unsafe {
        let msg = input(item.msg, item.msg_bytes);
        let context = input(item.context, item.context_bytes);
        let sig = output(item.sig, item.sig_bytes);
        match item.loaded.cast::<T::Secret>().as_ref() {
            Some(key) => T::sign(key, msg, context, sig),
            None => T::sign(&secret::<T>(item)?, msg, context, sig),
        }
    }
}

unsafe fn verify<T: Signer>(item: &mut Item) -> Option<()> {
    unsafe {
        let msg = input(item.msg, item.msg_bytes);
        let context = input(item.context, item.context_bytes);
        let sig = input(item.sig, item.sig_bytes);
        match item.loaded.cast::<T::Public>().as_ref() {
            Some(key) => T::verify(key, msg, context, sig),
            None => T::verify(&public::<T>(item)?, msg, context, sig),
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn adapter_open(index: usize, scheme: &mut Scheme) -> bool {
    let Some(entry) = crate::SCHEMES.get(index) else {
        return false;
    };
    (scheme.name, scheme.library) = (entry.name.as_ptr(), entry.library.as_ptr());
    (scheme.kind, scheme.abilities) = (entry.kind, entry.abilities);
    (scheme.backend, scheme.handle) = (entry.backend.as_ptr(), entry);
    if entry.abilities & SEED_KEY != 0 {
        scheme.sk_bytes = entry.seed_bytes;
    }
    true
}

macro_rules! export {
    ($($symbol:ident: $call:ident),*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol(item: &mut Item) -> bool {
            unsafe { ((*item.scheme.handle).$call)(item).is_some() }
        }
    )*};
}

export!(adapter_keygen: keygen, adapter_load: load, adapter_unload: unload);
export!(adapter_encaps: with_public, adapter_decaps: with_secret);
export!(adapter_verify: with_public, adapter_sign: with_secret);
