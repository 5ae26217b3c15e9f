package finders

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/modules/kit"
)

func findOpenCL(s *kit.Script) {
	roots := kit.Words("PATHS", kit.Each("ENV;", strings.Fields("CUDA_PATH AMDAPPSDKROOT INTELOCLSDKROOT OCL_ROOT")), "/usr/local/cuda", "PATH_SUFFIXES")
	include := s.FindPath("OpenCL_INCLUDE_DIR", "CL/cl.h OpenCL/cl.h", roots, "include")
	s.FindLibrary("OpenCL_LIBRARY", "OpenCL", roots, "lib/x86_64", "lib/x64", "lib", "lib64")
	header, version := s.Read(include+"/CL/cl.h")+s.Read(include+"/Headers/cl.h"), ""
	for candidate := range strings.FieldsSeq("1.0 1.1 1.2 2.0 2.1 2.2 3.0") {
		if strings.Contains(header, "CL_VERSION_"+strings.ReplaceAll(candidate, ".", "_")) {
			version = candidate
		}
	}
	s.Set("OpenCL_VERSION_STRING", version)
	s.SetVersionParts("OpenCL_VERSION", version)
	s.Set("OpenCL_INCLUDE_DIRS", s.Get("OpenCL_INCLUDE_DIR"))
	s.Set("OpenCL_LIBRARIES", s.Get("OpenCL_LIBRARY"))
	if s.Conclude(kit.Verdict{Name: "OpenCL", Required: []string{"OpenCL_LIBRARY", "OpenCL_INCLUDE_DIR"}, Version: version}) {
		s.Import(kit.Imported{Name: "OpenCL::OpenCL", Variable: "OpenCL_LIBRARY", Includes: include})
	}
}

func findGLEW(s *kit.Script) {
	static := s.Truthy("GLEW_USE_STATIC_LIBS")
	if fromConfig(s, "GLEW") {
		s.Set("GLEW_LIBRARIES", "GLEW::GLEW")
		if target := s.Dir().FindTarget("GLEW::GLEW"); target != nil {
			s.Set("GLEW_INCLUDE_DIRS", target.Props.Get("INTERFACE_INCLUDE_DIRECTORIES"))
		}
		return
	}
	include := s.FindPath("GLEW_INCLUDE_DIR", "GL/glew.h")
	search := func(kind, files string) {
		s.FindLibrary("GLEW_"+kind+"_LIBRARY_RELEASE", files, "NAMES_PER_DIR")
		s.FindLibrary("GLEW_"+kind+"_LIBRARY_DEBUG", strings.ReplaceAll(files, " ", "d ")+"d", "NAMES_PER_DIR")
		s.SelectConfigurations("GLEW_" + kind)
	}
	search("SHARED", "GLEW glew glew32")
	preferringStatic(s, true, func() { search("STATIC", "GLEW glew glew32s") })
	own, target := "GLEW::glew", kit.Imported{Name: "GLEW::GLEW", Variable: "GLEW_SHARED_LIBRARY", Includes: include}
	if static {
		own, target.Variable = "GLEW::glew_s", "GLEW_STATIC_LIBRARY"
		if s.Truthy("WIN32") {
			target.Definitions = "GLEW_STATIC"
		}
	}
	version := kit.Capture(s.Read(include+"/GL/glew.h"), `(?m)^VERSION ([0-9.]+)`)
	s.Set("GLEW_VERSION", version)
	s.SetVersionParts("GLEW_VERSION", version)
	s.Set("GLEW_VERSION_MICRO", s.Get("GLEW_VERSION_PATCH"))
	s.Set("GLEW_INCLUDE_DIRS", s.Get("GLEW_INCLUDE_DIR"))
	s.Set("GLEW_LIBRARIES", s.Get(target.Variable))
	if s.Conclude(kit.Verdict{Name: "GLEW", Required: []string{"GLEW_INCLUDE_DIRS", "GLEW_LIBRARIES"}, Version: version}) {
		s.Import(target)
		target.Name = own
		s.Import(target)
	}
}

func findOpenGL(s *kit.Script) {
	if s.Truthy("WIN32") {
		s.SetCache("OPENGL_gl_LIBRARY", "opengl32", "STRING", "The OpenGL library", false)
		s.SetCache("OPENGL_glu_LIBRARY", "glu32", "STRING", "The GLU library", false)
	}
	include := s.FindPath("OPENGL_INCLUDE_DIR", "GL/gl.h OpenGL/gl.h")
	file := map[string]string{}
	for _, part := range [][3]string{
		{"OpenGL", "OpenGL", ""}, {"GLX", "GLX", "GL/glx.h"}, {"EGL", "EGL", "EGL/egl.h"},
		{"GLES2", "GLESv2", "GLES2/gl2.h"}, {"GLES3", "GLESv3 GLESv2", "GLES3/gl3.h"}, {"GLU", "GLU MesaGLU", ""},
	} {
		name := part[0]
		file[name] = s.FindLibrary("OPENGL_"+strings.ToLower(name)+"_LIBRARY", part[1], "PATH_SUFFIXES", "libglvnd")
		if part[2] != "" && s.FindPath("OPENGL_"+name+"_INCLUDE_DIR", part[2]) == "" {
			file[name] = ""
		}
		s.SetBool("OpenGL_"+name+"_FOUND", file[name] != "")
	}
	preference := s.Get("OpenGL_GL_PREFERENCE")
	if preference == "" {
		preference = "LEGACY"
		if s.Policies().IsNew(72) || s.Truthy("OpenGL_FIND_COMPONENTS") {
			preference = "GLVND"
		}
		s.Set("OpenGL_GL_PREFERENCE", preference)
	}
	if preference == "GLVND" && file["OpenGL"] != "" && file["GLX"] != "" {
		s.Set("OPENGL_gl_LIBRARY", "")
	} else {
		s.FindLibrary("OPENGL_gl_LIBRARY", "GL MesaGL OpenGL", "PATH_SUFFIXES", "libglvnd")
	}
	whole := kit.Imported{Name: "OpenGL::GL", Location: s.Found("OPENGL_gl_LIBRARY"), Includes: include}
	required := []string{"OPENGL_gl_LIBRARY"}
	s.SetList("OPENGL_LIBRARIES", whole.Location, file["GLU"])
	switch {
	case s.Truthy("WIN32"):
		whole.Location, whole.Links = "", whole.Location
	case whole.Location == "":
		whole.Links, required = "OpenGL::OpenGL;OpenGL::GLX", []string{"OPENGL_opengl_LIBRARY", "OPENGL_glx_LIBRARY", "OPENGL_INCLUDE_DIR"}
		s.SetList("OPENGL_LIBRARIES", file["OpenGL"], file["GLX"], file["GLU"])
	default:
		required = append(required, "OPENGL_INCLUDE_DIR")
	}
	s.Set("OPENGL_GLU_FOUND", yesNo(file["GLU"] != ""))
	s.Set("OPENGL_XMESA_FOUND", yesNo(s.FindPath("OPENGL_xmesa_INCLUDE_DIR", "GL/xmesa.h") != ""))
	s.FindPath("OPENGL_GLU_INCLUDE_DIR", "GL/glu.h OpenGL/glu.h")
	s.Set("OPENGL_INCLUDE_DIRS", include)
	s.Set("OPENGL_EGL_INCLUDE_DIRS", s.Found("OPENGL_EGL_INCLUDE_DIR"))
	if !s.Conclude(kit.Verdict{Name: "OpenGL", Required: required, Components: true}) {
		return
	}
	s.Import(whole)
	for _, name := range []string{"OpenGL", "GLX", "EGL", "GLES2", "GLES3", "GLU"} {
		target := kit.Imported{
			Name: "OpenGL::" + name, Location: file[name], Includes: cmp.Or(s.Found("OPENGL_"+name+"_INCLUDE_DIR"), include),
			Links: map[string]string{"GLX": "OpenGL::OpenGL", "EGL": "OpenGL::OpenGL", "GLU": "OpenGL::GL"}[name],
		}
		if file[name] != "" && !paths.IsAbs(file[name]) {
			target.Location, target.Links = "", file[name]
		}
		if file[name] != "" {
			s.Import(target)
		}
	}
}

// x11Parts lists each library as "name header needs...". A header is under X11/ unless it names xcb or xkbcommon.
const x11Parts = `X11 Xlib.h,ICE ICE/ICE.h,SM SM/SM.h,Xau Xauth.h,Xaw Xaw/Intrinsic.h Xext Xmu Xt Xpm X11,Xcomposite extensions/Xcomposite.h X11,` +
	`Xdamage extensions/Xdamage.h X11,Xdmcp Xdmcp.h,Xext extensions/Xext.h X11,Xfixes extensions/Xfixes.h X11,Xrender extensions/Xrender.h X11,` +
	`Xcursor Xcursor/Xcursor.h Xrender Xfixes X11,Xft Xft/Xft.h Xrender X11,Xi extensions/XInput.h Xext X11,Xinerama extensions/Xinerama.h Xext X11,` +
	`Xt Intrinsic.h ICE SM X11,Xmu Xmu/Xmu.h Xt Xext X11,Xpm xpm.h X11,Xrandr extensions/Xrandr.h Xrender Xext X11,Xss extensions/scrnsaver.h Xext X11,` +
	`Xtst extensions/XTest.h Xi Xext X11,Xv extensions/Xvlib.h Xext X11,Xxf86vm extensions/xf86vmode.h X11,xkbfile extensions/XKBfile.h X11,` +
	`xcb xcb/xcb.h,X11_xcb Xlib-xcb.h xcb X11,xkbcommon xkbcommon/xkbcommon.h,xkbcommon_X11 xkbcommon/xkbcommon-x11.h xkbcommon,` +
	`XRes extensions/XRes.h Xext X11,Xxf86misc extensions/xf86misc.h Xext X11,xcb_util xcb/xcb_aux.h xcb,xcb_render_util xcb/xcb_renderutil.h xcb`

// xcbExtensions and xcbHelpers are further libraries xcb_NAME, whose headers are xcb/NAME.h and xcb/xcb_NAME.h.
const (
	xcbExtensions = "composite damage dpms dri2 dri3 glx present randr record render res screensaver shape shm sync xf86dri xfixes xinerama xinput xkb xtest xv xvmc"
	xcbHelpers    = "cursor errors ewmh icccm image keysyms xrm"
)

func x11Rows() []string {
	rows := strings.Split(x11Parts, ",")
	for name := range strings.FieldsSeq(xcbExtensions) {
		rows = append(rows, "xcb_"+name+" xcb/"+name+".h xcb")
	}
	for name := range strings.FieldsSeq(xcbHelpers) {
		rows = append(rows, "xcb_"+name+" xcb/xcb_"+name+".h xcb")
	}
	return rows
}

// x11Headers lists the parts that have no library of their own.
const x11Headers = "Xkb XKBlib.h,Xutil Xutil.h,Xshape extensions/shape.h,XShm extensions/XShm.h,XSync extensions/sync.h,dpms extensions/dpms.h," +
	"Xdbe extensions/Xdbe.h,Xkblib XKBlib.h,Xlib Xlib.h,Xaccessstr extensions/XKBstr.h,Xaccessrules extensions/XKBrules.h"

func findX11(s *kit.Script) {
	var includes []string
	var targets []kit.Imported
	for _, row := range x11Rows() {
		fields := strings.Fields(row)
		name, header := fields[0], fields[1]
		if !strings.HasPrefix(header, "xcb/") && !strings.HasPrefix(header, "xkbcommon/") {
			header = "X11/" + header
		}
		include := s.FindPath("X11_"+name+"_INCLUDE_PATH", header, "PATHS", "/opt/X11/include")
		file := s.FindLibrary("X11_"+name+"_LIB", strings.NewReplacer("_X11", "-x11", "_", "-").Replace(name), "PATHS", "/opt/X11/lib")
		if include != "" && file != "" {
			s.SetBool("X11_"+name+"_FOUND", true)
			includes = append(includes, include)
			needs := strings.Join(kit.Each("X11::", fields[2:]), ";")
			targets = append(targets, kit.Imported{Name: "X11::" + name, Location: file, Includes: include, Links: needs})
		}
	}
	for row := range strings.SplitSeq(x11Headers, ",") {
		name, header, _ := strings.Cut(row, " ")
		include := s.FindPath("X11_"+name+"_INCLUDE_PATH", "X11/"+header)
		s.SetBool("X11_"+name+"_FOUND", include != "")
		if include != "" && (name == "Xkb" || name == "Xutil") {
			targets = append(targets, kit.Imported{Name: "X11::" + name, Includes: include, Links: "X11::X11"})
		}
	}
	xftNeeds := ""
	if s.Truthy("X11_Xft_FOUND") {
		s.Run("find_package", "Fontconfig", "QUIET")
		s.Run("find_package", "Freetype", "QUIET")
		if s.Truthy("Fontconfig_FOUND") && s.Truthy("Freetype_FOUND") {
			xftNeeds = ";Fontconfig::Fontconfig;Freetype::Freetype"
		}
	}
	if !s.Conclude(kit.Verdict{Name: "X11", Required: []string{"X11_X11_INCLUDE_PATH", "X11_X11_LIB"}, Components: true}) {
		return
	}
	s.SetList("X11_INCLUDE_DIR", distinct.Of(includes))
	s.Set("X11_LIBRARY_DIR", path.Dir(s.Get("X11_X11_LIB")))
	s.SetList("X11_LIBRARIES", s.Found("X11_SM_LIB"), s.Found("X11_ICE_LIB"), s.Get("X11_X11_LIB"), s.Found("X11_Xext_LIB"))
	for _, target := range targets {
		target.Links = strings.Join(slices.DeleteFunc(kit.Expand([]string{target.Links}), func(need string) bool {
			return !s.Truthy(strings.Replace(need, "::", "_", 1) + "_FOUND")
		}), ";")
		if target.Name == "X11::Xft" {
			target.Links += xftNeeds
		}
		s.Import(target)
	}
}
