#pragma once

#include "snapshot/catalog.hpp"
#include "json/document.hpp"

// The entries of a document's "types".

namespace muster::detail {

void append_type(std::string& out, const SavedType& type);
SavedType read_type(const Document& document, const Node& name, const Node& node);
/// Error: bad_data.
std::uint32_t read_count(const Document& document, const Node& node);

inline constexpr std::array<std::string_view, 4> storage_names{"automatic", "table", "bitmap",
                                                               "sparse"};

} // namespace muster::detail
