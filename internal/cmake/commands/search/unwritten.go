package search

import (
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
)

// unwritten names the packages for which CMake has a Find module and ortbuild has none.
const unwritten = `ASPELL AVIFile Bullet CABLE CVS Coin3D CxxTest Cygwin DCMTK Dart DevIL EnvModules FLTK FLTK2 GCCXML GTK
GTK2 HSPELL HTMLHelp Ice Icotool ImageMagick KDE3 KDE4 LTTngUST Libinput Lua50 Lua51 MFC MPEG MPEG2 Motif Msys
OpenSP OpenSceneGraph OpenThreads PHP4 PerlLibs PhysFS Pike Producer Qt Qt3 QuickTime RTI Ruby SDL_gfx
SDL_image SDL_mixer SDL_net SDL_sound SDL_ttf SelfPackers Squish TclStub XCTest XMLRPC XalanC osg
osgAnimation osgDB osgFX osgGA osgIntrospection osgManipulator osgParticle osgPresentation osgProducer osgQt osgShadow osgSim
osgTerrain osgText osgUtil osgViewer osgVolume osgWidget wxWidgets wxWindows`

// warnIfUnwritten says, even for a QUIET call, that CMake might have found a package that has no config file.
func (r *request) warnIfUnwritten() {
	if r.configOnly || !slices.Contains(strings.Fields(unwritten), r.name) {
		return
	}
	r.Emit(event.Diagnostic{Diagnostic: diag.Warningf(r.Origin(), "ortbuild has no Find%s module, so %[1]s counts as absent", r.name).
		WithHint("if it is installed, set ORTBUILD_CMAKE_MODULES to the Modules folder of an installed CMake")})
}
