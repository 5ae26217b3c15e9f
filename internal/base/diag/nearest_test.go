package diag

import "testing"

func TestNearestTellsSlipsFromOtherNames(t *testing.T) {
	known := []string{"FETCHCONTENT_SOURCE_DIR_DR_LIBS", "FETCHCONTENT_SOURCE_DIR_SPM", "CMAKE_INSTALL_RPATH_USE_LINK_PATH", "CMAKE_BUILD_TYPE"}
	for name, want := range map[string]string{
		"FETCHCONTENT_SOURCE_DIR_CUTLASS": "",
		"FETCHCONTENT_SOURCE_DIR_OPENCV":  "",
		"FETCHCONTENT_SOURCE_DIR_DRLIBS":  "FETCHCONTENT_SOURCE_DIR_DR_LIBS",
		"FETCH_CONTENT_SOURCEDIR_SMP":     "FETCHCONTENT_SOURCE_DIR_SPM",
		"CMAKE_INSTALL_RPATH_LINK_PATH":   "CMAKE_INSTALL_RPATH_USE_LINK_PATH",
		"cmake_biuld_type":                "CMAKE_BUILD_TYPE",
	} {
		if got := Nearest(name, known); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
