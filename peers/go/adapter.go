// Go's crypto/mlkem, whose secret key is the 64-byte seed.
package main

// #include <pqbatch/adapter.h>
import "C"

import (
	"crypto"
	"crypto/mlkem"
	"io"
	"runtime"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// The public way to fix an encapsulation's randomness, mlkemtest, imports the key once more, which
// would be timed. testing/cryptotest ends in this hook.
//
//go:linkname setTestingReader crypto/internal/fips140/drbg.SetTestingReader
func setTestingReader(io.Reader)

type source struct{}

func (source) Read(out []byte) (int, error) {
	C.pqbatch_random((*C.uint8_t)(unsafe.SliceData(out)), C.size_t(len(out)))
	return len(out), nil
}

func bytes(data *C.uint8_t, length C.size_t) []byte {
	return unsafe.Slice((*byte)(data), length)
}

func handle(item *C.pqbatch_item) *cgo.Handle {
	return (*cgo.Handle)(unsafe.Pointer(&item.loaded))
}

func is768(item *C.pqbatch_item) bool {
	return item.scheme.pk_bytes == mlkem.EncapsulationKeySize768
}

func secretKey(item *C.pqbatch_item) (crypto.Decapsulator, error) {
	switch seed := bytes(item.sk, mlkem.SeedSize); {
	case *handle(item) != 0:
		return handle(item).Value().(crypto.Decapsulator), nil
	case is768(item):
		return mlkem.NewDecapsulationKey768(seed)
	default:
		return mlkem.NewDecapsulationKey1024(seed)
	}
}

func publicKey(item *C.pqbatch_item) (crypto.Encapsulator, error) {
	switch pk := bytes(item.pk, item.scheme.pk_bytes); {
	case *handle(item) != 0:
		return handle(item).Value().(crypto.Encapsulator), nil
	case is768(item):
		return mlkem.NewEncapsulationKey768(pk)
	default:
		return mlkem.NewEncapsulationKey1024(pk)
	}
}

//export adapter_open
func adapter_open(index C.size_t, scheme *C.pqbatch_scheme) C.bool {
	names := []string{"ML-KEM-768", "ML-KEM-1024"}
	if int(index) >= len(names) {
		return false
	}
	setTestingReader(source{})
	scheme.name = C.CString(names[index])
	scheme.library = C.CString("Go")
	scheme.version = C.CString(strings.TrimPrefix(runtime.Version(), "go"))
	scheme.kind = C.PQBATCH_KIND_KEM
	scheme.abilities = C.PQBATCH_LOADS_KEYS | C.PQBATCH_SEED_KEY
	scheme.sk_bytes = mlkem.SeedSize
	return true
}

//export adapter_keygen
func adapter_keygen(item *C.pqbatch_item) C.bool {
	C.pqbatch_random(item.sk, mlkem.SeedSize)
	key, err := secretKey(item)
	if err == nil {
		copy(bytes(item.pk, item.scheme.pk_bytes), key.Encapsulator().Bytes())
	}
	return err == nil
}

//export adapter_encaps
func adapter_encaps(item *C.pqbatch_item) C.bool {
	key, err := publicKey(item)
	if err == nil {
		ss, ct := key.Encapsulate()
		copy(bytes(item.ss, item.scheme.ss_bytes), ss)
		copy(bytes(item.ct, item.scheme.ct_bytes), ct)
	}
	return err == nil
}

//export adapter_decaps
func adapter_decaps(item *C.pqbatch_item) C.bool {
	key, err := secretKey(item)
	if err != nil {
		return false
	}
	ss, err := key.Decapsulate(bytes(item.ct, item.scheme.ct_bytes))
	copy(bytes(item.ss, item.scheme.ss_bytes), ss)
	return err == nil
}

//export adapter_load
func adapter_load(item *C.pqbatch_item) C.bool {
	var key any
	var err error
	if item.sk != nil {
		key, err = secretKey(item)
	} else {
		key, err = publicKey(item)
	}
	if err == nil {
		*handle(item) = cgo.NewHandle(key)
	}
	return err == nil
}

//export adapter_unload
func adapter_unload(item *C.pqbatch_item) {
	handle(item).Delete()
}

func main() {}
