#pragma once

#include <string>
#include <string_view>

// The header of an assignment's column. Canvas writes "Week 1 (4711)", and Blackboard
// "Week 1 [Total Pts: 10 Score] |4711". A part that a header lacks is empty.
namespace overlab::sheet {

std::string title_in_header(std::string_view header);
std::string id_in_header(std::string_view header);
std::string points_in_header(const std::string& header);

}  // namespace overlab::sheet
