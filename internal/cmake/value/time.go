package value

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// FormatTime formats a time as string(TIMESTAMP) and file(TIMESTAMP) do. An empty format means ISO 8601.
func FormatTime(t time.Time, format string, utc bool) string {
	t = t.Local()
	if utc {
		t = t.UTC()
	}
	if format == "" {
		format = "%Y-%m-%dT%H:%M:%S"
		if utc {
			format += "Z"
		}
	}
	var out strings.Builder
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && i+1 < len(format) {
			i++
			out.WriteString(timeField(t, format[i]))
		} else {
			out.WriteByte(format[i])
		}
	}
	return out.String()
}

func timeField(t time.Time, letter byte) string {
	const letters = "aAbBdHIjmMSyYzZ"
	layouts := [...]string{"Mon", "Monday", "Jan", "January", "02", "15", "03", "002", "01", "04", "05", "06", "2006", "-0700", "MST"}
	if at := strings.IndexByte(letters, letter); at >= 0 {
		return t.Format(layouts[at])
	}
	switch letter {
	case '%':
		return "%"
	case 's':
		return strconv.FormatInt(t.Unix(), 10)
	case 'f':
		return fmt.Sprintf("%06d", t.Nanosecond()/1000)
	case 'w':
		return strconv.Itoa(int(t.Weekday()))
	case 'U':
		return fmt.Sprintf("%02d", (t.YearDay()+6-int(t.Weekday()))/7)
	case 'V':
		_, week := t.ISOWeek()
		return fmt.Sprintf("%02d", week)
	}
	return string([]byte{'%', letter})
}
