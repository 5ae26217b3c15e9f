package finders

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// simpleLibraries returns the packages that are one header and one library.
func simpleLibraries() []library {
	return []library{
		{
			name: "ALSA", target: "ALSA::ALSA", header: "alsa/asoundlib.h", files: "asound",
			versionHeader: "alsa/version.h", versionMacros: "SND_LIB_VERSION_STR", versionVariables: "VERSION_STRING",
		},
		{
			name: "Armadillo", prefix: "ARMADILLO", header: "armadillo", files: "armadillo", versionHeader: "armadillo_bits/arma_version.hpp",
			versionMacros: "ARMA_VERSION_MAJOR ARMA_VERSION_MINOR ARMA_VERSION_PATCH", versionVariables: "VERSION_STRING", afterHeader: true,
			finish: func(s *kit.Script, _ *kit.Imported) {
				s.SetVersionParts("ARMADILLO_VERSION", s.Get("ARMADILLO_VERSION_STRING"))
				header := s.Read(s.Get("ARMADILLO_INCLUDE_DIR") + "/armadillo_bits/arma_version.hpp")
				s.Set("ARMADILLO_VERSION_NAME", kit.Capture(header, `ARMA_VERSION_NAME\s+"([^"]*)`))
			},
		},
		{
			name: "BZip2", prefix: "BZIP2", target: "BZip2::BZip2", header: "bzlib.h",
			takesLibraries: true,
			files:          "bz2 bzip2 libbz2 libbzip2", debugFiles: "bz2d bzip2d libbz2d libbzip2d",
			versionPattern: `libbzip2 version ([0-9.]+)`, versionVariables: "VERSION VERSION_STRING", finish: finishBZip2,
		},
		{
			name: "Cups", prefix: "CUPS", target: "Cups::Cups", header: "cups/cups.h", files: "cups", language: "C", libraryVariable: "CUPS_LIBRARIES",
			versionMacros: "CUPS_VERSION_MAJOR CUPS_VERSION_MINOR CUPS_VERSION_PATCH", versionVariables: "VERSION_STRING",
		},
		{
			name: "EXPAT", target: "EXPAT::EXPAT", header: "expat.h", pkgConfig: "PC_EXPAT expat", language: "C",
			files: "expat libexpat expatw", debugFiles: "expatd libexpatd expatwd", staticSwitch: "EXPAT_USE_STATIC_LIBS",
			versionMacros: "XML_MAJOR_VERSION XML_MINOR_VERSION XML_MICRO_VERSION", versionVariables: "VERSION_STRING",
		},
		{
			name: "Fontconfig", target: "Fontconfig::Fontconfig", header: "fontconfig/fontconfig.h", files: "fontconfig",
			pkgConfig: "PKG_FONTCONFIG fontconfig", versionMacros: "FC_MAJOR FC_MINOR FC_REVISION", versionVariables: "VERSION",
		},
		{
			name: "Freetype", prefix: "FREETYPE", target: "Freetype::Freetype", language: "C",
			header: "ft2build.h", headerDirs: "freetype2", headerVariable: "FREETYPE_INCLUDE_DIR_ft2build",
			files: "freetype", debugFiles: "freetyped", versionHeader: "freetype/freetype.h",
			versionMacros: "FREETYPE_MAJOR FREETYPE_MINOR FREETYPE_PATCH", versionVariables: "VERSION_STRING",
			parts: func(s *kit.Script) {
				s.FindPath("FREETYPE_INCLUDE_DIR_freetype2", "freetype/config/ftheader.h config/ftheader.h",
					"HINTS", s.Found("FREETYPE_INCLUDE_DIR_ft2build"), "PATH_SUFFIXES", "freetype2", "include/freetype2")
			},
			finish: func(s *kit.Script, target *kit.Imported) {
				s.SetList("FREETYPE_INCLUDE_DIRS", distinct.Of([]string{target.Includes, s.Found("FREETYPE_INCLUDE_DIR_freetype2")}))
				target.Includes = s.Get("FREETYPE_INCLUDE_DIRS")
			},
		},
		{
			name: "GDAL", target: "GDAL::GDAL", header: "gdal.h", headerDirs: "gdal", files: "gdal gdal_i", language: "CXX",
			versionHeader: "gdal_version.h", versionMacros: "GDAL_RELEASE_NAME", versionVariables: "VERSION",
			configProgram: "GDAL_CONFIG gdal-config", roots: "GDAL_DIR GDAL_ROOT",
		},
		{
			name: "GIF", target: "GIF::GIF", header: "gif_lib.h", files: "gif libgif ungif libungif giflib giflib4", language: "C",
			versionMacros: "GIFLIB_MAJOR GIFLIB_MINOR GIFLIB_RELEASE", versionVariables: "VERSION",
		},
		{
			name: "GLUT", target: "GLUT::GLUT", header: "GL/glut.h", files: "glut freeglut glut32", pkgConfig: "PC_GLUT glut",
			libraryVariable: "GLUT_glut_LIBRARY", finish: finishGLUT,
			parts: func(s *kit.Script) {
				s.FindLibrary("GLUT_Xmu_LIBRARY", "Xmu")
				s.FindLibrary("GLUT_Xi_LIBRARY", "Xi")
			},
		},
		{
			name: "GSL", target: "GSL::gsl", header: "gsl/gsl_sf.h", files: "gsl", pkgConfig: "GSL gsl", language: "C", roots: "GSL_ROOT_DIR",
			versionHeader: "gsl/gsl_version.h", versionMacros: "GSL_VERSION", versionVariables: "VERSION", parts: findGSLParts, finish: finishGSL,
		},
		{
			name: "GnuTLS", prefix: "GNUTLS", target: "GnuTLS::GnuTLS", header: "gnutls/gnutls.h", files: "gnutls libgnutls",
			pkgConfig: "PC_GNUTLS gnutls", language: "C", versionMacros: "GNUTLS_VERSION", versionVariables: "VERSION VERSION_STRING",
		},
		{
			name: "JPEG", target: "JPEG::JPEG", header: "jpeglib.h", language: "C",
			files: "jpeg jpeg-static libjpeg libjpeg-static", debugFiles: "jpegd jpeg-staticd libjpegd libjpeg-staticd",
			versionHeader: "jpeglib.h jconfig.h",
			versionMacros: "JPEG_LIB_VERSION", versionVariables: "VERSION",
		},
		{
			name: "Jasper", prefix: "JASPER", target: "Jasper::Jasper", header: "jasper/jasper.h", files: "jasper libjasper",
			debugFiles: "jasperd", versionHeader: "jasper/jas_config.h", versionMacros: "JAS_VERSION", versionVariables: "VERSION_STRING",
			parts: func(s *kit.Script) { s.FindDependency("Jasper", "JPEG") },
			finish: func(s *kit.Script, _ *kit.Imported) {
				s.SetList("JASPER_LIBRARIES", s.Get("JASPER_LIBRARIES"), s.Found("JPEG_LIBRARIES"))
			},
		},
		{
			name: "LibArchive", target: "LibArchive::LibArchive", header: "archive.h", files: "archive libarchive", language: "C",
			versionMacros: "ARCHIVE_VERSION_ONLY_STRING", versionVariables: "VERSION",
			finish: func(s *kit.Script, _ *kit.Imported) { s.Unset("LIBARCHIVE_FOUND") },
		},
		{
			name: "LibLZMA", prefix: "LIBLZMA", target: "LibLZMA::LibLZMA", header: "lzma.h", language: "C",
			files: "lzma liblzma", debugFiles: "lzmad liblzmad", versionHeader: "lzma/version.h",
			versionMacros: "LZMA_VERSION_MAJOR LZMA_VERSION_MINOR LZMA_VERSION_PATCH", versionVariables: "VERSION VERSION_STRING",
			finish: finishLZMA,
		},
		{
			name: "LibXml2", prefix: "LIBXML2", target: "LibXml2::LibXml2", header: "libxml/xpath.h", headerDirs: "libxml2",
			takesLibraries: true,
			files:          "xml2 libxml2 libxml2_a", pkgConfig: "PC_LIBXML libxml-2.0", versionHeader: "libxml/xmlversion.h",
			versionMacros: "LIBXML_DOTTED_VERSION", versionVariables: "VERSION_STRING",
			parts: func(s *kit.Script) {
				s.ImportProgram("LibXml2::xmllint", s.FindProgram("LIBXML2_XMLLINT_EXECUTABLE", "xmllint"))
				s.Set("XMLLINT_EXECUTABLE", s.Get("LIBXML2_XMLLINT_EXECUTABLE"))
			},
			finish: func(s *kit.Script, target *kit.Imported) {
				s.SetList("LIBXML2_INCLUDE_DIRS", target.Includes, s.Get("PC_LIBXML_INCLUDE_DIRS"))
				target.Includes = s.Get("LIBXML2_INCLUDE_DIRS")
			},
		},
		{
			name: "LibXslt", prefix: "LIBXSLT", target: "LibXslt::LibXslt", header: "libxslt/xslt.h", files: "xslt libxslt", pkgConfig: "PC_LIBXSLT libxslt",
			takesLibraries: true,
			versionHeader:  "libxslt/xsltconfig.h", versionMacros: "LIBXSLT_DOTTED_VERSION", versionVariables: "VERSION_STRING",
			parts: findXsltParts,
		},
		{
			name: "ODBC", target: "ODBC::ODBC", header: "sql.h", files: "odbc iodbc unixodbc odbc32", language: "C",
			configProgram: "ODBC_CONFIG odbc_config iodbc-config",
		},
		{
			name: "OpenAL", prefix: "OPENAL", target: "OpenAL::OpenAL", header: "al.h", headerDirs: "AL OpenAL", files: "OpenAL al openal OpenAL32",
		},
		{
			name: "PostgreSQL", target: "PostgreSQL::PostgreSQL", header: "libpq-fe.h", headerDirs: "pgsql postgresql", files: "pq libpq",
			versionHeader: "pg_config.h", versionMacros: "PG_VERSION", versionVariables: "VERSION_STRING",
			debugFiles: "pqd libpqd", hasComponents: true, parts: findPostgreSQLServer,
			finish: func(s *kit.Script, target *kit.Imported) {
				s.SetList("PostgreSQL_INCLUDE_DIRS", target.Includes, s.Found("PostgreSQL_TYPE_INCLUDE_DIR"))
				target.Includes = s.Get("PostgreSQL_INCLUDE_DIRS")
				s.Set("PostgreSQL_LIBRARY_DIRS", path.Dir(s.Get("PostgreSQL_LIBRARY")))
			},
		},
		{
			name: "SDL", target: "SDL::SDL", header: "SDL.h", headerDirs: "SDL SDL12", files: "SDL SDL-1.1", versionHeader: "SDL_version.h",
			versionMacros: "SDL_MAJOR_VERSION SDL_MINOR_VERSION SDL_PATCHLEVEL", versionVariables: "VERSION VERSION_STRING",
			libraryVariable: "SDL_LIBRARY_TEMP", parts: findSDLParts, finish: finishSDL,
		},
		{
			name: "SQLite3", target: "SQLite::SQLite3", header: "sqlite3.h", files: "sqlite3 sqlite", pkgConfig: "PC_SQLite3 sqlite3",
			versionMacros: "SQLITE_VERSION", versionVariables: "VERSION",
		},
		{
			name: "XercesC", target: "XercesC::XercesC", header: "xercesc/util/PlatformUtils.hpp", language: "CXX",
			files: "xerces-c xerces-c_3", debugFiles: "xerces-cd xerces-c_3D", versionHeader: "xercesc/util/XercesVersion.hpp",
			versionMacros: "XERCES_VERSION_MAJOR XERCES_VERSION_MINOR XERCES_VERSION_REVISION", versionVariables: "VERSION",
		},
		{
			name: "ZLIB", target: "ZLIB::ZLIB", header: "zlib.h", staticSwitch: "ZLIB_USE_STATIC_LIBS",
			files: "z zlib zdll zlib1 zlibstatic zlibwapi zlibvc zlibstat", debugFiles: "zd zlibd zdlld zlibd1 zlib1d zlibstaticd",
			versionMacros: "ZLIB_VERSION", versionVariables: "VERSION VERSION_STRING", finish: finishZlib,
		},
	}
}

func finishZlib(s *kit.Script, _ *kit.Imported) {
	s.SetVersionParts("ZLIB_VERSION", s.Get("ZLIB_VERSION"))
	for _, part := range []string{"MAJOR", "MINOR", "PATCH"} {
		s.Set("ZLIB_"+part+"_VERSION", s.Get("ZLIB_VERSION_"+part))
	}
}

func findGSLParts(s *kit.Script) {
	beside := kit.Words("HINTS", kit.Capture(s.Found("GSL_LIBRARY"), `^(.+)/`))
	s.FindLibrary("GSL_CBLAS_LIBRARY", "gslcblas cblas", beside)
	s.FindLibrary("GSL_LIBRARY_DEBUG", "gsld gsl", beside)
	s.FindLibrary("GSL_CBLAS_LIBRARY_DEBUG", "gslcblasd cblasd gslcblas cblas", beside)
	if include := s.Found("GSL_INCLUDE_DIR"); include == "" {
		s.FindProgram("GSL_CONFIG_EXECUTABLE", "gsl-config")
	} else if !s.Truthy("GSL_ROOT_DIR") {
		s.SetCache("GSL_ROOT_DIR", path.Dir(include), "PATH", "The prefix that GSL is installed in", true)
	}
}

func finishGSL(s *kit.Script, target *kit.Imported) {
	if cblas := s.Found("GSL_CBLAS_LIBRARY"); cblas != "" {
		s.SetList("GSL_LIBRARIES", s.Get("GSL_LIBRARY"), cblas)
		s.Import(kit.Imported{Name: "GSL::gslcblas", Location: cblas, Includes: target.Includes, Language: "C"})
		target.Links = "GSL::gslcblas"
	}
}

func findXsltParts(s *kit.Script) {
	hints := pkgConfigHints(s, "PC_LIBXSLT_EXSLT", "libexslt")
	include := s.FindPath("LIBXSLT_EXSLT_INCLUDE_DIR", "libexslt/exslt.h", "HINTS", hints.includeDirs)
	file := s.FindLibrary("LIBXSLT_EXSLT_LIBRARY", "exslt libexslt", "HINTS", hints.libraryDirs)
	s.Set("LIBXSLT_EXSLT_LIBRARIES", s.Get("LIBXSLT_EXSLT_LIBRARY"))
	if include != "" && file != "" {
		s.Import(kit.Imported{Name: "LibXslt::LibExslt", Location: file, Includes: include})
	}
	s.ImportProgram("LibXslt::xsltproc", s.FindProgram("LIBXSLT_XSLTPROC_EXECUTABLE", "xsltproc"))
}

func findPostgreSQLServer(s *kit.Script) {
	client := s.Found("PostgreSQL_INCLUDE_DIR")
	var folders []string
	if client != "" {
		folders = newestFirst(s, client+"/server", client+"/*/server", client+"/postgresql/*/server")
	}
	s.SetBool("PostgreSQL_Server_FOUND", s.FindPath("PostgreSQL_TYPE_INCLUDE_DIR", "catalog/pg_type.h", "HINTS", folders) != "")
}

// findSDLParts finds what a program needs besides the library.
func findSDLParts(s *kit.Script) {
	if !s.Truthy("SDL_BUILDING_LIBRARY") {
		s.FindLibrary("SDLMAIN_LIBRARY", "SDLmain SDLmain-1.1")
	}
	if probeLanguage(s) != "" {
		s.FindDependency("SDL", "Threads")
	}
	found, _ := s.LookupCache("SDL_LIBRARY_TEMP")
	s.SetCache("SDL_LIBRARY_TEMP", found, "INTERNAL", "", true)
}

func finishSDL(s *kit.Script, target *kit.Imported) {
	s.SetVersionParts("SDL_VERSION", s.Get("SDL_VERSION"))
	// An earlier call has left all three in the one variable.
	libraries := value.Join(distinct.Of(kit.Expand([]string{s.Found("SDLMAIN_LIBRARY"), s.Get("SDL_LIBRARY_TEMP"), s.Get("CMAKE_THREAD_LIBS_INIT")})))
	s.Set("SDL_LIBRARY_TEMP", libraries)
	s.SetCache("SDL_LIBRARY", libraries, "STRING", "The libraries of SDL", false)
	s.Set("SDL_LIBRARIES", s.Get("SDL_LIBRARY"))
	target.Variable, target.Links = "", s.Get("SDL_LIBRARY")
}

func finishGLUT(s *kit.Script, target *kit.Imported) {
	for _, name := range []string{"Xmu", "Xi"} {
		if file := s.Found("GLUT_" + name + "_LIBRARY"); file != "" {
			s.Import(kit.Imported{Name: "GLUT::" + name, Location: file})
			s.SetList("GLUT_LIBRARIES", s.Get("GLUT_LIBRARIES"), file)
			target.Links = strings.TrimPrefix(target.Links+";GLUT::"+name, ";")
		}
	}
}

func finishBZip2(s *kit.Script, _ *kit.Imported) {
	hasFunction(s, "BZIP2_NEED_PREFIX", "BZ2_bzCompressInit", s.Get("BZIP2_LIBRARIES"))
}

func finishLZMA(s *kit.Script, _ *kit.Imported) {
	s.SetVersionParts("LIBLZMA_VERSION", s.Get("LIBLZMA_VERSION"))
	for _, feature := range []string{"auto_decoder", "easy_encoder", "lzma_preset"} {
		hasFunction(s, "LIBLZMA_HAS_"+strings.ToUpper(feature), "lzma_"+feature, s.Get("LIBLZMA_LIBRARIES"))
	}
}

func findPNG(s *kit.Script) {
	if !s.FindDependency("PNG", "ZLIB") {
		s.Conclude(kit.Verdict{Name: "PNG", Required: []string{"ZLIB_FOUND"}, Reason: "libpng needs zlib"})
		return
	}
	library{
		name: "PNG", target: "PNG::PNG", header: "png.h", headerDirs: "include/libpng", headerVariable: "PNG_PNG_INCLUDE_DIR",
		files: "png libpng png16 libpng16 libpng16_static", debugFiles: "pngd libpngd png16d libpng16d libpng16_staticd",
		language: "C", versionMacros: "PNG_LIBPNG_VER_STRING", versionVariables: "VERSION_STRING",
		finish: func(s *kit.Script, target *kit.Imported) {
			target.Includes, target.Links = target.Includes+";"+s.Get("ZLIB_INCLUDE_DIR"), "ZLIB::ZLIB"
			s.Set("PNG_INCLUDE_DIRS", target.Includes)
			s.Set("PNG_INCLUDE_DIR", target.Includes)
			s.SetList("PNG_LIBRARIES", s.Get("PNG_LIBRARY"), s.Get("ZLIB_LIBRARY"))
			if strings.HasSuffix(s.Get("PNG_LIBRARY"), ".a") && s.Truthy("UNIX") {
				s.SetList("PNG_LIBRARIES", s.Get("PNG_LIBRARIES"), "m")
				target.Links += ";m"
			}
		},
	}.find(s)
}

// findTIFFConfig serves a libtiff that was built with CMake.
func findTIFFConfig(s *kit.Script) bool {
	found := readConfig(s, "Tiff", 57, 159)
	own := s.Dir().FindTarget("TIFF::tiff")
	if !found || own == nil {
		return false
	}
	s.Set("TIFF_VERSION_STRING", s.Get("Tiff_VERSION"))
	s.Set("TIFF_INCLUDE_DIRS", own.Props.Get("INTERFACE_INCLUDE_DIRECTORIES"))
	s.Set("TIFF_INCLUDE_DIR", s.Get("TIFF_INCLUDE_DIRS"))
	files := func(target string) []string {
		location := func(config string) string {
			return s.Query("get_target_property", kit.Answer, target, "LOCATION_"+config)
		}
		return []string{"optimized", location("Release"), "debug", location("Debug")}
	}
	s.SetList("TIFF_LIBRARIES", files("TIFF::tiff"))
	s.Import(kit.Imported{Name: "TIFF::TIFF", Links: "TIFF::tiff"})
	s.SetBool("TIFF_CXX_FOUND", s.HasTarget("TIFF::tiffxx"))
	if s.Truthy("TIFF_CXX_FOUND") && slices.Contains(s.List("TIFF_FIND_COMPONENTS"), "CXX") {
		s.Import(kit.Imported{Name: "TIFF::CXX", Links: "TIFF::tiffxx"})
		s.SetList("TIFF_LIBRARIES", s.Get("TIFF_LIBRARIES"), files("TIFF::tiffxx"))
	}
	s.Conclude(kit.Verdict{Name: "TIFF", Required: []string{"Tiff_DIR"}, Version: s.Get("Tiff_VERSION"), Components: true})
	return true
}

func findTIFF(s *kit.Script) {
	if findTIFFConfig(s) {
		return
	}
	wrapper := ""
	if slices.Contains(s.List("TIFF_FIND_COMPONENTS"), "CXX") {
		if !s.Truthy("TIFFXX_LIBRARY") {
			s.FindLibrary("TIFFXX_LIBRARY_RELEASE", "tiffxx libtiffxx")
			s.FindLibrary("TIFFXX_LIBRARY_DEBUG", "tiffxxd libtiffxxd")
			s.SelectConfigurations("TIFFXX")
		}
		wrapper = s.Found("TIFFXX_LIBRARY")
		s.SetBool("TIFF_CXX_FOUND", wrapper != "")
	}
	library{
		name: "TIFF", target: "TIFF::TIFF", header: "tiff.h", language: "C", hasComponents: true,
		files: "tiff libtiff tiff3 libtiff3", debugFiles: "tiffd libtiffd", versionHeader: "tiffvers.h",
		versionPattern: `"LIBTIFF, Version ([0-9.]+)`, versionVariables: "VERSION_STRING",
		finish: func(s *kit.Script, target *kit.Imported) {
			if wrapper != "" {
				s.SetList("TIFF_LIBRARIES", s.Get("TIFF_LIBRARIES"), wrapper)
				s.Import(kit.Imported{Name: "TIFF::CXX", Variable: "TIFFXX_LIBRARY", Includes: target.Includes, Links: "TIFF::TIFF"})
			}
		},
	}.find(s)
}

func findCURL(s *kit.Script) {
	if !s.Truthy("CURL_NO_CURL_CMAKE") && fromConfig(s, "CURL", 159) {
		s.Set("CURL_VERSION_STRING", s.Get("CURL_VERSION"))
		s.Set("CURL_LIBRARIES", "CURL::libcurl")
		if target := s.Dir().FindTarget("CURL::libcurl"); target != nil {
			s.Set("CURL_INCLUDE_DIRS", target.Props.Get("INTERFACE_INCLUDE_DIRECTORIES"))
		}
		return
	}
	if components := s.List("CURL_FIND_COMPONENTS"); len(components) > 0 {
		var supported []string
		if config := s.FindProgram("CURL_CONFIG_EXECUTABLE", "curl-config"); config != "" {
			supported = strings.Fields(s.Describe(config, "--features", "--protocols").Stdout)
		}
		for _, component := range components {
			s.SetBool("CURL_"+component+"_FOUND", slices.Contains(supported, component))
		}
	}
	library{
		name: "CURL", target: "CURL::libcurl", header: "curl/curl.h", pkgConfig: "PC_CURL libcurl", language: "C", hasComponents: true,
		files: "curl curllib libcurl_imp curllib_static libcurl", debugFiles: "libcurl-d_imp libcurl-d", staticSwitch: "CURL_USE_STATIC_LIBS",
		versionHeader: "curl/curlver.h", versionMacros: "LIBCURL_VERSION", versionVariables: "VERSION_STRING",
		finish: func(s *kit.Script, target *kit.Imported) {
			if s.Truthy("CURL_USE_STATIC_LIBS") {
				target.Definitions = "CURL_STATICLIB"
			}
		},
	}.find(s)
}
