package testrun

import (
	"encoding/xml"
	"fmt"
	"os"
	"path"
	"strings"
	"time"
)

type junitSuite struct {
	XMLName   xml.Name    `xml:"testsuite"`
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Disabled  int         `xml:"disabled,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Hostname  string      `xml:"hostname,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name       string          `xml:"name,attr"`
	Class      string          `xml:"classname,attr"`
	Time       string          `xml:"time,attr"`
	Status     string          `xml:"status,attr"`
	Failure    *junitMessage   `xml:"failure"`
	Skipped    *junitMessage   `xml:"skipped"`
	Properties []junitProperty `xml:"properties>property"`
	Output     string          `xml:"system-out"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// writeJUnit writes a report unless file is "". A test that could not start is
// a failure there too, so that a service that reads it agrees with the exit status.
func writeJUnit(file, dir string, tests []*test, start time.Time) error {
	if file == "" {
		return nil
	}
	seconds := func(elapsed time.Duration) string { return fmt.Sprintf("%.3f", elapsed.Seconds()) }
	suite := junitSuite{Name: path.Base(dir), Time: seconds(time.Since(start)), Timestamp: start.UTC().Format("2006-01-02T15:04:05")}
	suite.Hostname, _ = os.Hostname() // the report is as good without
	for _, t := range tests {
		r := t.result
		if r == nil {
			continue
		}
		entry := junitCase{Name: t.name, Class: t.name, Time: seconds(r.elapsed), Status: "run", Output: abridge(r)}
		switch {
		case r.status == unstarted:
			entry.Status, entry.Failure = "fail", &junitMessage{r.reason}
		case r.failed():
			entry.Status, entry.Failure = "fail", &junitMessage{r.word()}
		case r.status == skipped || r.status == unaffected:
			entry.Status, entry.Skipped = "notrun", &junitMessage{r.reason}
			suite.Skipped++
		case r.status == disabled:
			entry.Status = "disabled"
			suite.Disabled++
		}
		if r.failed() {
			suite.Failures++
		}
		if labels := t.labels(); len(labels) > 0 {
			entry.Properties = []junitProperty{{"cmake_labels", strings.Join(labels, ";")}}
		}
		suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, entry)
	}
	text, err := xml.MarshalIndent(suite, "", "\t")
	if err != nil {
		return err
	}
	return writeReport(file, []byte(xml.Header+string(text)+"\n"))
}

// abridge keeps both ends of a long output, since services refuse large reports.
func abridge(r *result) string {
	limit := 16 << 10
	if r.failed() {
		limit = 300 << 10
	}
	if len(r.output) <= limit || strings.Contains(r.output, "CTEST_FULL_OUTPUT") {
		return r.output
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", r.output[:limit/2], len(r.output)-limit, r.output[len(r.output)-limit/2:])
}
