// Package habits holds small controllers that look suspect and are correct. Each
// function starts one, for the sample Widget kind. A simulator that fails any of
// them has raised a false alarm.
package habits
