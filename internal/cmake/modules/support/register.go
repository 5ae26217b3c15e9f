// Package support holds the standard modules that neither probe nor search.
package support

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	for name, body := range map[string]func(*kit.Script){
		"AddFileDependencies":           fileDependenciesModule("add_file_dependencies"),
		"CMakeAddFortranSubdirectory":   fortranSubdirectoryModule,
		"CMakeBackwardCompatibilityC":   compatibilityCModule,
		"CMakeBackwardCompatibilityCXX": compatibilityCXXModule,
		"CMakeDependentOption":          dependentOptionModule,
		"CMakeFindDependencyMacro":      findDependencyModule,
		"CMakePackageConfigHelpers":     packageConfigModule,
		"CMakeParseArguments":           func(*kit.Script) {}, // its one command is built in
		"CMakeFindFrameworks":           findFrameworksModule,
		"CMakeParseImplicitIncludeInfo": implicitIncludeModule,
		"CMakeParseImplicitLinkInfo":    implicitLinkModule,
		"CMakeParseLibraryArchitecture": libraryArchitectureModule,
		"CMakePrintHelpers":             printHelpersModule,
		"CMakePrintSystemInformation":   systemInformationModule,
		"FeatureSummary":                featureSummaryModule,
		"FindPackageHandleStandardArgs": standardArgsModule,
		"FindPackageMessage":            findPackageMessageModule,
		"GNUInstallDirs":                installDirsModule,
		"GenerateExportHeader":          exportHeaderModule,
		"GetPrerequisites":              prerequisitesModule,
		"MacroAddFileDependencies":      fileDependenciesModule("macro_add_file_dependencies"),
		"ProcessorCount":                processorCountModule,
		"SelectLibraryConfigurations":   selectConfigurationsModule,
		"UsePkgConfig":                  usePkgConfigModule,
		"WriteBasicConfigVersionFile":   versionFileModule,
		"WriteCompilerDetectionHeader":  detectionModule,
	} {
		lib.Modules[name] = kit.Module(body)
	}
}
