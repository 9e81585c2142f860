"""Rewriting the habits of page generators into plain HTML that says the same to a reader without CSS or scripts.

Each repair takes the page's <body>, mends one habit in place and names no site. To add one, write it in the module of
its family and put it in `REPAIRS`.
"""

from collections.abc import Callable

from turbohtml import Element

from searchport.pages.formats.html.repairs import (
    code,
    components,
    footnotes,
    glyphs,
    hidden,
    icons,
    maths,
    prices,
    prose,
    scripts,
    styles,
    tables,
    tabs,
    visibility,
)

REPAIRS: tuple[Callable[[Element], None], ...] = (
    # What the browser would do before it shows the page.
    scripts.place_streamed_parts,
    scripts.open_templates,
    scripts.unmask_addresses,
    styles.inline_simple_rules,
    # These read scripts, pictures, inputs and screen-reader text, so they come before those are removed.
    maths.write_tex_scripts,
    maths.write_mathml,
    maths.write_tex_attributes,
    maths.write_delimited_tex,
    maths.write_formula_images,
    maths.write_formula_drawings,
    glyphs.write_stacked_glyphs,
    icons.write_checkboxes,
    icons.write_task_states,
    icons.write_emoji_images,
    icons.name_ratings,
    icons.name_icons_in_cells,
    icons.name_ticks_in_lists,
    icons.name_ticks_in_grids,
    icons.show_icon_labels,
    icons.write_diagram_labels,
    prices.prefer_spoken_price,
    prices.show_price_labels,
    prices.show_variants,
    prose.show_consent_buttons,
    code.show_copy_fields,
    prose.remove_non_text,
    # Listings.
    code.join_numbered_tables,
    code.free_wrapped_listings,
    code.promote_styled_listings,
    code.remove_line_numbers,
    code.sign_changed_lines,
    code.break_lines,
    code.drop_listing_twins,
    code.promote_text_areas,
    # What a visitor can open is shown first, so that only text which nobody can reach counts as hidden.
    visibility.flag_hidden,
    components.read_components,
    tabs.label_linked_panels,
    tabs.label_panels_in_order,
    tabs.label_switched_panels,
    tabs.label_titled_panels,
    hidden.open_collapsed_panels,
    hidden.settle_hidden_text,
    hidden.keep_questions,
    visibility.drop_phone_twins,
    prose.remove_permalinks,
    # Note marks come before prices and spacing, which would take them for cents or for a field of their own.
    maths.mark_styled_indices,
    maths.write_fractions,
    maths.end_subscripts,
    footnotes.bracket_note_marks,
    footnotes.bracket_note_buttons,
    footnotes.keep_notes,
    footnotes.set_off_sidenotes,
    prices.join_cents,
    prices.strike_old_prices,
    prices.keep_buy_box,
    tables.build_aria_tables,
    tables.build_grid_tables,
    tables.join_signatures,
    tables.unwrap_layout_tables,
    prose.promote_aria_headings,
    prose.keep_title,
    prose.keep_written_line_breaks,
    prose.link_card_headings,
    prose.separate_fields,
    prose.separate_labels,
)


def repair(body: Element) -> None:
    for each in REPAIRS:
        each(body)
