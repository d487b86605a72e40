// The `muster` command. It knows a save's types from the save alone.

#include "cli/explore.hpp"
#include "cli/operands.hpp"
#include "snapshot/compare.hpp"
#include "snapshot/format.hpp"
#include "snapshot/session_image.hpp"
#include "json/format.hpp"
#include "json/text.hpp"
#include "json/types.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <iostream>
#include <map>

namespace {

using namespace muster;
using namespace muster::detail;

constexpr int differs = 1;
constexpr int trouble = 2;

struct Arguments {
  std::string input;
  std::string other;
  SaveOptions save;
  LoadOptions load;
  std::uint16_t port = 0;
};

void print_line(const std::string& line) { std::cout << printable(line) << '\n'; }

int print_info(const Arguments& arguments) {
  const Image image = read_operand(arguments.input, Format::either, arguments.load);
  std::map<const ImageType*, std::size_t> counts;
  image.for_each_value(
      [](const ImageType& /*image_type*/) { return true; },
      [&](const ImageType& image_type, const void* /*value*/) { ++counts[&image_type]; });
  std::size_t alive = 0;
  image.for_each_row(
      [&](const Image::Table& table, std::size_t /*row*/) { alive += table.remnants ? 0 : 1; });
  print_line("content    " + std::string(content_names[static_cast<std::size_t>(image.content)]));
  print_line("entities   " + std::to_string(alive));
  print_line("unloaded   " + std::to_string(image.slots.unloaded.size()));
  print_line("archetypes " + std::to_string(image.tables.size()));
  const auto of_session = std::ranges::count_if(image.resources, &is_of_session);
  print_line("resources  " + std::to_string(std::ssize(image.resources) - of_session));
  of_session != 0 ? print_line("session    yes") : void();
  print_line("types      " + std::to_string(image.image_types.size()));
  for (const ImageType* image_type : types_in_use(image, false)) {
    const SavedType type = describe_type(*image_type);
    std::string line = "  " + type.name + ": " + std::to_string(counts[image_type]) + " saved, ";
    line += type.link ? "link" : storage_names[static_cast<std::size_t>(type.traits.storage)];
    line += ", version " + std::to_string(type.traits.version);
    for (std::size_t at = 0; at < type.shape.names.size(); ++at) {
      const Shape& part = type.shape.parts[at];
      line.append(at == 0 ? "; " : ", ")
          .append(part.enumerators.empty() ? name_of(part.kind) : "enum") +=
          ' ' + type.shape.names[at];
    }
    print_line(line);
  }
  return EXIT_SUCCESS;
}

int convert_to_json(const Arguments& arguments) {
  const std::string output = arguments.other.empty() ? "-" : arguments.other;
  const std::string text =
      write_json(read_operand(arguments.input, Format::binary, arguments.load));
  write_operand(output, std::as_bytes(std::span(text)), arguments.input);
  return EXIT_SUCCESS;
}

int convert_from_json(const Arguments& arguments) {
  const Image image = read_operand(arguments.input, Format::json, arguments.load);
  write_operand(arguments.other, seal(encode(image, true), arguments.save), arguments.input);
  return EXIT_SUCCESS;
}

int print_difference(const Arguments& arguments) {
  if (arguments.input == "-" && arguments.other == "-") {
    reject("only one of the files can be standard input");
  }
  const Image left = read_operand(arguments.input, Format::either, arguments.load);
  const Image right = read_operand(arguments.other, Format::either, arguments.load);
  const std::optional<Difference> found = first_difference(left, right);
  if (found) {
    print_line(found->message);
  }
  return found ? differs : EXIT_SUCCESS;
}

/// Turns "1G" into bytes. Plain numbers pass, as the end of "0xFF" would be taken for a unit.
std::string expand_size(std::string text) {
  if (text.starts_with('-')) {
    throw CLI::ValidationError("a size cannot be negative");
  }
  if (!CLI::Number(text).empty()) {
    static_cast<void>(CLI::AsSizeValue(false)(text));
  }
  return text;
}

int run(int count, char** words) {
  Arguments arguments;
  int status = EXIT_SUCCESS;
  CLI::App app(
      "Looks into Muster saves. It ends with 0, with 1 if saves differ, or with 2 after an error.",
      "muster");
  app.set_version_flag("--version", MUSTER_VERSION);
  app.add_option("--max-bytes", arguments.load.max_bytes,
                 "Refuse a file that needs more memory, such as 500M or 1G")
      ->transform(&expand_size)
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  app.require_subcommand(1)->fallthrough();
  const auto command = [&](const char* name, const char* help, int (*action)(const Arguments&)) {
    CLI::App* added =
        app.add_subcommand(name, help)->callback([&, action] { status = action(arguments); });
    added->add_option("file", arguments.input, "The file to read, or - for standard input")
        ->required();
    return added;
  };
  command("info", "List what a save holds", &print_info);
  command("to-json", "Write a save as JSON", &convert_to_json)
      ->add_option("output,-o,--output", arguments.other,
                   "The JSON file; by default, standard output");
  CLI::App* from_json =
      command("from-json", "Write JSON that describes its types as a save", &convert_from_json);
  from_json->add_option("output,-o,--output", arguments.other, "The save, or - for standard output")
      ->required();
  from_json->add_option("--compression", arguments.save.compression, "A zstd level, or 0 for none")
      ->check(CLI::Range(0, 22));
  command("diff", "Name the first difference between two saves or JSON files", &print_difference)
      ->add_option("other", arguments.other, "The file to compare it with")
      ->required();
#ifdef MUSTER_EXPLORES
  CLI::App* explore =
      command("explore", "Show a save or a scene in a browser", [](const Arguments& given) {
        explore_file(given.input, given.other, given.port, given.load);
        return EXIT_SUCCESS;
      });
  explore->get_option("file")->description("The save or scene");
  explore->add_option("--port", arguments.port, "The port on 127.0.0.1; by default, a free one");
  explore->add_option(
      "-o,--output", arguments.other,
      "Allow edits, and write the world here at the end, as JSON if the name says so");
#endif
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : trouble;
  }
  if (!std::cout.flush()) {
    reject("cannot write to standard output", Errc::io);
  }
  return status;
}

} // namespace

int main(int count, char** words) try {
  return run(count, words);
} catch (const std::exception& error) {
  const std::string_view message = error.what();
  std::cerr << (message.starts_with("muster: ") ? "" : "muster: ") << printable(message) << '\n';
  return trouble;
}
