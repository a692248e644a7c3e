"""Histograms of colour, as recorded and relative to the scene's own light."""

import math

import numpy as np

from sightbench_baselines.fusion.angles import turn
from sightbench_baselines.interface import Vector
from sightbench_baselines.jit import compiled

f32 = np.float32
HUES, CHROMAS, LIGHTS = 12, 4, 5
GRID = 8
_RIM = 3


@compiled("f4[:, ::1](f4[:, :, ::1])")
def lights(planes: Vector) -> Vector:
    """Three guesses at the light: white, the lighter pixels' colour, and the rim's median."""
    side = planes.shape[1]
    middling, count, rim_count = planes.sum() / side**2 - 0.5, 0, 0
    sums, rim = np.zeros(3, np.float32), np.zeros((3, 256), np.int32)
    for y in range(side):
        for x in range(side):
            lighter = planes[0, y, x] + planes[1, y, x] + planes[2, y, x] >= middling
            outer = min(y, x, side - 1 - y, side - 1 - x) < _RIM
            count, rim_count = count + lighter, rim_count + outer
            for channel in range(3):
                sums[channel] += planes[channel, y, x] * lighter
                if outer:
                    rim[channel, np.uint8(planes[channel, y, x])] += 1
    found, brightness, rim_brightness = np.empty((3, 3), np.float32), 0.0, 0.0
    for channel in range(3):
        found[0, channel], found[1, channel] = 255, 1.1 * (sums[channel] / count + 4)
        brightness += found[1, channel] / 3
    for channel in range(3):
        median, so_far = 0, rim[channel, 0]
        while so_far < rim_count // 2:
            median += 1
            so_far += rim[channel, median]
        found[2, channel] = median + brightness / 10  # A black rim then gives grey.
        rim_brightness += found[2, channel] / 3
    for channel in range(3):
        found[2, channel] *= brightness / rim_brightness
    return found


@compiled("f4[:, ::1](f4[:, ::1], f4[::1])")
def polar(pixels: Vector, white: Vector) -> Vector:
    """Rows of hue (a share of a turn), chroma and lightness, under a light of colour `white`."""
    found = np.empty_like(pixels)
    red, green, blue = f32(1) / white[0], f32(1) / white[1], f32(1) / white[2]
    for i in range(pixels.shape[1]):
        r, g, b = pixels[0, i] * red, pixels[1, i] * green, pixels[2, i] * blue
        across, up = r - (g + b) * f32(0.5), (g - b) * f32(math.sqrt(3) / 2)
        light = (r + g + b) * f32(1 / 3)
        found[0, i], found[2, i] = turn(up, across), light
        found[1, i] = np.sqrt(across * across + up * up) / (light + f32(0.15))
    return found


@compiled("f4[::1](f4[:, ::1], f4[::1])")
def cone_histogram(colours: Vector, focus: Vector) -> Vector:
    """Hue by chroma by lightness, each pixel shared among its neighbouring bins."""
    bins = np.zeros((CHROMAS + 1, HUES, LIGHTS + 1), np.float32)
    for i in range(len(focus)):
        hue = colours[0, i] * f32(HUES)
        chroma = min(max(np.sqrt(colours[1, i]) * f32(3.4) - f32(0.5), f32(0)), f32(CHROMAS - 1))
        light = min(colours[2, i] * f32(LIGHTS - 1), f32(LIGHTS - 1))
        h, c, v = np.uint32(hue), np.uint32(chroma), np.uint32(light)
        on, out, up = hue - f32(h), chroma - f32(c), light - f32(v)
        for place, part in ((h % HUES, f32(1) - on), ((h + 1) % HUES, on)):
            outer = part * focus[i] * out
            inner = part * focus[i] - outer
            bins[c, place, v] += inner - inner * up
            bins[c, place, v + 1] += inner * up
            bins[c + 1, place, v] += outer - outer * up
            bins[c + 1, place, v + 1] += outer * up
    found = np.zeros((1 + (CHROMAS - 1) * HUES, LIGHTS), np.float32)
    for ring in range(CHROMAS):
        for sector in range(HUES):
            row = 1 + (ring - 1) * HUES + sector if ring else 0  # Grey has no hue.
            for level in range(LIGHTS):
                found[row, level] += bins[ring, sector, level]
    return found.reshape(-1)


@compiled("f4[:, ::1](f4[:, ::1], i8)")
def hue_cells(colours: Vector, side: int) -> Vector:
    """Hues weighted by squared chroma, in GRID x GRID cells."""
    cells, step = np.zeros((GRID * GRID, 24), np.float32), side // GRID
    for y in range(side):
        for x in range(side):
            i, cell = y * side + x, y // step * GRID + x // step
            hue, weight = colours[0, i] * f32(24), colours[1, i] * colours[1, i]
            low = np.uint32(hue)
            share = (hue - f32(low)) * weight
            cells[cell, low % 24] += weight - share
            cells[cell, (low + 1) % 24] += share
    return cells


@compiled("f4[::1](f4[:, :, ::1], f4[:, ::1])")
def edge_colours(planes: Vector, focus: Vector) -> Vector:
    """The colour of the darker side of each edge under the lighter: no light changes it."""
    side = planes.shape[1]
    bins = np.zeros((5, HUES), np.float32)
    for y in range(side - 2):
        for x in range(side - 2):
            for down, right in ((0, 2), (2, 0)):
                r = planes[0, y, x] - planes[0, y + down, x + right]
                g = planes[1, y, x] - planes[1, y + down, x + right]
                b = planes[2, y, x] - planes[2, y + down, x + right]
                square = r * r + g * g + b * b
                if square < f32(0.01):
                    continue
                sign = f32(-1) if r + g + b > 0 else f32(1)
                across, up = sign * (r - (g + b) * f32(0.5)), sign * (g - b) * f32(math.sqrt(3) / 2)
                purity = min(np.sqrt((across * across + up * up) / square) * f32(5), f32(3))
                hue = turn(up, across) * f32(HUES)
                h, p = np.uint32(hue), np.uint32(purity)
                weight = (np.sqrt(square) - f32(0.1)) * focus[y + 1, x + 1]
                on, out = hue - f32(h), purity - f32(p)
                for place, part in ((h % HUES, f32(1) - on), ((h + 1) % HUES, on)):
                    bins[p, place] += weight * part * (f32(1) - out)
                    bins[p + 1, place] += weight * part * out
    bins[0, :] = bins[0].mean()
    return bins.reshape(-1)[: 4 * HUES]
