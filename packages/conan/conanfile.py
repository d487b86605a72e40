"""A recipe for Conan 2. It packs the checkout that it stands in: conan create packages/conan"""

import re
from pathlib import Path

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rmdir

# Each module has an option. This lists the module below it, and the packages that it needs.
MODULES: dict[str, tuple[str, list[str]]] = {
    "snapshot": ("muster", ["zstd/[^1.5]", "xxhash/[~0.8]"]),
    "json": ("snapshot", ["nlohmann_json/[^3.9]", "utfcpp/[>=3.2 <5]", "fast_float/[>=3.9 <9]"]),
    "net": ("snapshot", []),
    "enet": ("net", ["enet/[~1.3]"]),
    "gpu": ("muster", ["opencl-icd-loader/[>=2023]"]),
}


class Muster(ConanFile):
    name = "muster"
    description = "An entity-component-system library for games and simulations"
    license = "MIT"
    package_type = "library"
    settings = ("os", "arch", "compiler", "build_type")
    options = {name: [True, False] for name in ["shared", *MODULES]}
    default_options = dict.fromkeys(options, False)

    def _root(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def _modules(self) -> list[str]:
        return [name for name in MODULES if self.options.get_safe(name)]

    def set_version(self) -> None:
        project = (self._root() / "CMakeLists.txt").read_text()
        (self.version,) = re.findall(r"project\(muster VERSION ([0-9.]+)", project)

    def export_sources(self) -> None:
        files = ["CMakeLists.txt", "LICENSE", "tools/muster-gdb.py"]
        for pattern in [*files, "cmake/*", "include/*", "src/*"]:
            copy(self, pattern, str(self._root()), self.export_sources_folder)

    def requirements(self) -> None:
        for name in self._modules():
            for package in MODULES[name][1]:
                self.requires(package)

    def validate(self) -> None:
        check_min_cppstd(self, 20)
        for name in self._modules():
            if (below := MODULES[name][0]) not in ["muster", *self._modules()]:
                raise ConanInvalidConfiguration(f"the option {name} needs the option {below}")

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["BUILD_TESTING"] = False
        toolchain.cache_variables["MUSTER_MODULES"] = ";".join(self._modules())
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, str(Path(self.package_folder, "licenses")))
        for folder in ("lib/cmake", "lib/pkgconfig"):  # Conan writes its own.
            rmdir(self, str(Path(self.package_folder, folder)))

    def package_info(self) -> None:
        core = self.cpp_info.components["muster"]
        core.libs = ["muster"]
        core.system_libs = ["m", "pthread"] if self.settings.os in ("Linux", "FreeBSD") else []
        self.cpp_info.set_property("cmake_target_name", "muster::all")
        # A profile may take a package from the platform, and it is then no dependency.
        used = {one.ref.name for one in self.dependencies.direct_host.values()}
        for name in self._modules():
            below, packages = MODULES[name]
            names = [package.split("/")[0] for package in packages]
            module = self.cpp_info.components[name]
            module.libs = [f"muster_{name}"]
            module.requires = [below, *(f"{one}::{one}" for one in names if one in used)]
