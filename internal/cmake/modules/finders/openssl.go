package finders

import (
	"fmt"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func findOpenSSL(s *kit.Script) {
	hints := pkgConfigHints(s, "_OPENSSL", "openssl")
	roots := kit.Words("HINTS", s.Get("OPENSSL_ROOT_DIR"), "ENV", "OPENSSL_ROOT_DIR")
	include := s.FindPath("OPENSSL_INCLUDE_DIR", "openssl/ssl.h", roots, hints.includeDirs, "PATH_SUFFIXES", "include")
	var ssl, crypto string
	preferringStatic(s, s.Truthy("OPENSSL_USE_STATIC_LIBS"), func() {
		options := kit.Words("NAMES_PER_DIR", roots, hints.libraryDirs, "PATH_SUFFIXES", "lib", "lib64")
		ssl = s.FindLibrary("OPENSSL_SSL_LIBRARY", "ssl libssl libssl_static ssleay32", options)
		crypto = s.FindLibrary("OPENSSL_CRYPTO_LIBRARY", "crypto libcrypto libcrypto_static libeay32", options)
	})
	var system []string // what an archive leaves for its user to link
	if strings.HasSuffix(crypto, ".a") && s.Get("CMAKE_SYSTEM_NAME") == "Linux" {
		system = s.List("CMAKE_DL_LIBS")
		if probeLanguage(s) != "" && s.FindDependency("OpenSSL", "Threads") {
			system = append(system, s.List("CMAKE_THREAD_LIBS_INIT")...)
		}
	} else if s.Truthy("WIN32") && s.Truthy("OPENSSL_USE_STATIC_LIBS") {
		system = []string{"ws2_32", "crypt32"}
	}
	s.SetList("OPENSSL_CRYPTO_LIBRARIES", s.Get("OPENSSL_CRYPTO_LIBRARY"), system)
	s.SetList("OPENSSL_SSL_LIBRARIES", s.Get("OPENSSL_SSL_LIBRARY"), system)
	s.SetList("OPENSSL_LIBRARIES", s.Get("OPENSSL_SSL_LIBRARY"), s.Get("OPENSSL_CRYPTO_LIBRARY"), system)
	s.SetBool("OpenSSL_SSL_FOUND", ssl != "" && include != "")
	s.SetBool("OpenSSL_Crypto_FOUND", crypto != "" && include != "")
	version := openSSLVersion(s.Read(include + "/openssl/opensslv.h"))
	if version != "" {
		s.Set("OPENSSL_VERSION", version)
		s.SetVersionParts("OPENSSL_VERSION", version)
		s.Set("OPENSSL_VERSION_FIX", s.Get("OPENSSL_VERSION_PATCH"))
	}
	if !s.Conclude(kit.Verdict{
		Name: "OpenSSL", Required: []string{"OPENSSL_CRYPTO_LIBRARY", "OPENSSL_INCLUDE_DIR"}, Version: version, Components: true,
		Hint: "install OpenSSL's development files, or set OPENSSL_ROOT_DIR to their prefix",
	}) {
		return
	}
	s.Import(kit.Imported{Name: "OpenSSL::Crypto", Location: crypto, Language: "C", Includes: include, Links: strings.Join(system, ";")})
	if ssl != "" {
		s.Import(kit.Imported{Name: "OpenSSL::SSL", Location: ssl, Language: "C", Includes: include, Links: "OpenSSL::Crypto"})
	}
	if !s.ScriptMode() && !s.HasTarget("OpenSSL::applink") {
		s.Import(kit.Imported{Name: "OpenSSL::applink"})
		if applink := include + "/openssl/applink.c"; s.Truthy("MSVC") && s.Exists(applink) {
			s.SetProperties("OpenSSL::applink", "INTERFACE_SOURCES", applink)
		}
	}
}

// openSSLVersion reads opensslv.h. Before 3.0 the version is packed as 0xMNNFFPPS, with the patch as a letter.
func openSSLVersion(header string) string {
	if version := kit.Macro(header, "OPENSSL_VERSION_STR"); version != "" {
		return version
	}
	packed, err := strconv.ParseUint(kit.Capture(header, `define\s+OPENSSL_VERSION_NUMBER\s+0x([0-9a-fA-F]+)`), 16, 32)
	if err != nil {
		return ""
	}
	version := fmt.Sprintf("%d.%d.%d", packed>>28, packed>>20&0xff, packed>>12&0xff)
	if patch := packed >> 4 & 0xff; patch > 0 && patch <= 26 {
		version += string(rune('a' + patch - 1))
	}
	return version
}
