package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var plotFormats = []string{".png", ".svg", ".pdf"}

func plotFormat(path string) string { return strings.ToLower(filepath.Ext(path)) }

var barColors = []color.Color{
	color.RGBA{0x9e, 0xca, 0xe1, 0xff}, color.RGBA{0xfd, 0xd0, 0xa2, 0xff},
	color.RGBA{0x21, 0x71, 0xb5, 0xff}, color.RGBA{0xe6, 0x55, 0x0d, 0xff},
}

// plot draws the rate of each case that crosses the bus, with a bar for each size and format.
func (r *report) plot(path string) error {
	var names, series []string
	rates := map[[2]string]float64{}
	for _, row := range r.Rows {
		if row.link == "" {
			continue
		}
		kind := row.Size + " " + row.Format
		if !slices.Contains(names, row.Case) {
			names = slices.Insert(names, 0, row.Case) // the y axis runs upwards
		}
		if !slices.Contains(series, kind) {
			series = append(series, kind)
		}
		rates[[2]string{row.Case, kind}] = row.Rate
	}
	if len(names) == 0 {
		return errors.New("--plot: no case that crosses the bus was run")
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.X.Min = r.Machine.Renderer, "GB/s of frames", 0
	p.Title.Padding = 8
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = nil, color.Gray{Y: 220}
	p.Add(grid)
	const barWidth = 6
	for i, kind := range series {
		values := make(plotter.Values, len(names))
		for at, name := range names {
			values[at] = rates[[2]string{name, kind}]
		}
		bars, err := plotter.NewBarChart(values, barWidth)
		if err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
		bars.Horizontal, bars.Color, bars.LineStyle.Width = true, barColors[i%len(barColors)], 0
		bars.Offset = barWidth * (vg.Length(len(series)-1)/2 - vg.Length(i))
		p.Add(bars)
		p.Legend.Add(kind, bars)
	}
	p.NominalY(names...)
	p.X.Max *= 1.3 // room for the legend
	return save(p, 640, vg.Length(100+len(names)*(len(series)+2)*barWidth), path)
}

// save is p.Save with a margin, without which the longest label is cut.
func save(p *plot.Plot, width, height vg.Length, path string) error {
	const margin = 10
	canvas, err := draw.NewFormattedCanvas(width, height, plotFormat(path)[1:])
	if err != nil {
		return err
	}
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	var data bytes.Buffer
	if _, err := canvas.WriteTo(&data); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
