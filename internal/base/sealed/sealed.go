// Package sealed encrypts a value under a digest of what it was made from, so that only someone who has all of that can read it.
package sealed

import (
	"crypto/aes"
	"crypto/cipher"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/exactjson"
)

// Key is a digest that is written nowhere beside what it seals.
type Key interface{ ~[len(digest.Digest{})]byte }

func sealer(key digest.Digest) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal returns a value, encrypted.
func Seal[K Key](key K, content any) ([]byte, error) {
	data, err := exactjson.Marshal(content)
	if err != nil {
		return nil, err
	}
	return SealBytes(key, data)
}

// SealBytes is Seal for content that needs no encoding.
func SealBytes[K Key](key K, data []byte) ([]byte, error) {
	aead, err := sealer(digest.Digest(key))
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, data, nil), nil
}

// Open undoes Seal. It reports whether sealed is whole and was made with this key.
func Open[K Key, T any](key K, sealed []byte, content *T) bool {
	data, ok := OpenBytes(key, sealed)
	return ok && exactjson.Unmarshal(data, content) == nil
}

// OpenBytes undoes SealBytes.
func OpenBytes[K Key](key K, sealed []byte) (data []byte, ok bool) {
	aead, err := sealer(digest.Digest(key))
	if err != nil {
		return nil, false
	}
	data, err = aead.Open(nil, nil, sealed, nil)
	return data, err == nil
}
