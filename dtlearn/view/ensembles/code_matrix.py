"""The code matrix (a row per class, a column per tree), compared with a case's predicted bits."""

from dtlearn.model.steps.ensembles import AddTreeStep, EnsembleStep
from dtlearn.view.ensembles.member_predictions import MemberPredictions
from dtlearn.view.graphics.scene import Area, Box, Key, Scene
from dtlearn.view.widgets.parts import make_target_mark

MAX_BITS = 64


def draw_code_matrix(scene: Scene, area: Area, step: EnsembleStep, members: MemberPredictions | None) -> None:
    style, theme, em, ensemble = scene.style, scene.style.theme, scene.style.em, step.ensemble
    assert ensemble.code is not None
    labels, words = ensemble.target.labels, ensemble.code[:, :MAX_BITS].tolist()
    visible_count = min(len(labels), max(int(area.height / (1.25 * em)) - 4, 2))
    classes = sorted(members.ranking[:visible_count]) if members else list(range(visible_count))
    is_truncated = visible_count < len(labels) or ensemble.code.shape[1] > MAX_BITS
    subtitle = (
        f"{visible_count} of {len(labels)} classes, {len(words[0])} bits" if is_truncated else "solid is 1, faint is 0"
    )
    area = scene.add_heading("code", area._replace(right=area.right - 1.3 * em), "The code matrix", subtitle)._replace(
        right=area.right
    )

    height, size = min(area.height / (visible_count + 2.5), 2.4 * em), style.get_font_size()
    name_width = min(
        max(style.measure_text(text, size, True) for text in [*labels, "trees"]) + 1.6 * em, 0.3 * area.width
    )
    pitch = min((area.width - name_width - 2.2 * em) / len(words[0]), 2.6 * em)
    left, right = area.left + name_width, area.left + name_width + pitch * len(words[0])
    area = area._replace(right=min(area.right, right + 3 * em))  # keep distances next to code words

    def get_cell(strip: Area, bit: int) -> Area:
        return strip._replace(left=left + bit * pitch, right=left + (bit + 1) * pitch)

    def draw_word(key: Key, strip: Area, word: list[bool], wrong_bits: list[int]) -> None:
        for bit, is_one in enumerate(word):
            box, colour = get_cell(strip, bit).inset(1, 0.1 * height), theme.muted if is_one else theme.border
            scene[*key, bit] = Box(box, colour, *((theme.error, 3) if bit in wrong_bits else ()))
            if pitch >= 1.1 * em:
                foreground = theme.background if is_one else theme.foreground
                scene.add_text(
                    (*key, bit, "text"), str(int(is_one)), box, style.get_font_size(0.9), foreground, anchor="center"
                )

    numbers, area = area.split_top(height)
    scene.add_text(("code", "bit"), "bit", numbers.split_left(name_width)[0], style.get_font_size(0.85), theme.muted)
    for bit in range(len(words[0])):
        if pitch >= 1.3 * em or bit % 5 == 4 or bit == 0:
            label_area = get_cell(numbers, bit).inset(-em)
            scene.add_text(
                ("code", "bit", bit), str(bit + 1), label_area, style.get_font_size(0.85), theme.muted, anchor="center"
            )
    if members:
        predicted = (members.predictions[:MAX_BITS] == 1).tolist()
        wrong_bits = [bit for bit, is_one in enumerate(predicted) if is_one != words[int(members.prediction)][bit]]
        strip, area = area.split_top(height)
        scene.add_text(("code", "said"), "trees", strip.split_left(name_width)[0], size, theme.accent, True)
        draw_word(("code", "said"), strip, predicted, wrong_bits)
        scene.add_text(
            ("code", "off by"),
            "distance",
            strip._replace(left=right + 2, right=area.right + 0.6 * em),
            style.get_font_size(0.85),
            theme.muted,
            anchor="e",
        )
        area = area.split_top(0.4 * height)[1]
    top = area.top
    for code in classes:
        strip, area = area.split_top(height)
        is_nearest = members is not None and code == members.prediction
        scene["code", code, "mark"] = make_target_mark(
            theme, ensemble, code, strip.left + 0.5 * em, strip.y, style.get_font_size(0.85)
        )
        scene.add_text(
            ("code", code, "name"),
            labels[code],
            strip._replace(left=strip.left + 1.2 * em, right=left - 2),
            size,
            theme.foreground,
            is_nearest,
        )
        draw_word(("code", code), strip, words[code], wrong_bits if is_nearest else [])
        if members:
            colour = theme.accent if is_nearest else theme.foreground
            scene.add_text(
                ("code", code, "distance"),
                str(members.class_scores[code]),
                strip._replace(left=right),
                size,
                colour,
                is_nearest,
                "e",
            )
        if is_nearest:
            scene.add_highlight(("code", "nearest"), strip)
    if isinstance(step, AddTreeStep) and len(ensemble.trees) <= MAX_BITS:
        column = get_cell(area._replace(top=top, bottom=area.top), len(ensemble.trees) - 1)
        scene["code", "learned"] = Box(column, "", theme.accent, 3, 0.2 * em)
