package ui

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/report"
)

// WriteCells lists a matrix, a cell and its flags to a line.
func WriteCells(to io.Writer, m report.Matrix) error {
	table := newTable(to)
	for _, cell := range m.Cells {
		fmt.Fprint(table, row(cell.Name, ShellLine(cell.Args)))
	}
	return table.Flush()
}

// GitHubCells is the most jobs that GitHub makes of one matrix.
const GitHubCells = 256

// GitHubMatrix returns the value of a job's strategy.matrix. A cell's args are one shell line.
func GitHubMatrix(m report.Matrix) any {
	include := make([]map[string]string, len(m.Cells))
	for i, cell := range m.Cells {
		include[i] = map[string]string{"name": cell.Name, "args": ShellLine(cell.Args)}
	}
	return map[string]any{"include": include}
}

// AzureMatrix returns the value of a job's strategy.matrix in Azure Pipelines, whose keys
// start with a letter, hold only letters, digits and underscores, and have at most 100 of them.
func AzureMatrix(m report.Matrix) any {
	const longestName = 80
	jobs, unfit := map[string]map[string]string{}, regexp.MustCompile(`[^A-Za-z0-9]+`)
	for i, cell := range m.Cells {
		name := unfit.ReplaceAllString(cell.Name, "_")
		key := fmt.Sprintf("cell%d_%s", i+1, name[:min(len(name), longestName)])
		jobs[key] = map[string]string{"name": cell.Name, "args": ShellLine(cell.Args)}
	}
	return jobs
}

func cellColumns(cell report.Cell) []string {
	hits := ""
	if a := cell.Actions; a != nil {
		hits = fmt.Sprintf("%d/%d", a.Cached+a.UpToDate, a.Total)
	}
	const listed = 3
	var sizes []string
	for _, artifact := range cell.Artifacts[:min(listed, len(cell.Artifacts))] {
		sizes = append(sizes, path.Base(artifact.Path)+" "+humanize.Bytes(uint64(artifact.Size)))
	}
	if more := len(cell.Artifacts) - listed; more > 0 {
		sizes = append(sizes, fmt.Sprintf("%d more", more))
	}
	return []string{cell.Name, cell.Result, fmt.Sprintf("%.1fs", cell.Seconds), hits, strings.Join(sizes, ", ")}
}

func tally(m report.Matrix) string {
	return fmt.Sprintf("%d cells: %d ok, %d failed", len(m.Cells), len(m.Cells)-m.Failed(), m.Failed())
}

// WriteMatrix ends a matrix build with a table of its cells.
func WriteMatrix(to io.Writer, m report.Matrix) error {
	table := newTable(to)
	fmt.Fprint(table, row("CELL", "RESULT", "TIME", "CACHE HITS", "ARTIFACTS"))
	for _, cell := range m.Cells {
		fmt.Fprint(table, row(cellColumns(cell)...))
	}
	fmt.Fprintln(table, tally(m))
	return table.Flush()
}

// WriteCheck ends a matrix check: the cells that could be dropped, then each cause of failure.
func WriteCheck(to io.Writer, m report.Matrix, workDir string, everything bool) error {
	var text strings.Builder
	groups := m.Identical
	if !everything {
		groups = groups[:min(len(groups), 5)]
	}
	for _, group := range groups {
		others := group[1:]
		if !everything && len(others) > 3 {
			others = append(others[:3:3], fmt.Sprintf("and %d more", len(others)-3))
		}
		fmt.Fprintf(&text, "Same plan as %s:\n  %s\n", group[0], strings.Join(others, "\n  "))
	}
	if more := len(m.Identical) - len(groups); more > 0 {
		fmt.Fprintf(&text, "%d more groups have one plan each; -v lists them all.\n", more)
	}
	for _, cause := range m.Causes {
		fmt.Fprintf(&text, "\n%s\n", causeLine(cause, workDir))
		for _, trigger := range cause.Triggers {
			fmt.Fprintf(&text, "  caused by: %s\n", triggerLine(trigger))
		}
	}
	_, err := fmt.Fprintf(to, "%s\n%s%s\n", text.String(), tally(m), redundancy(m))
	return err
}

func redundancy(m report.Matrix) string {
	repeats := 0
	for _, group := range m.Identical {
		repeats += len(group) - 1
	}
	if repeats == 0 {
		return ""
	}
	return fmt.Sprintf("; %d repeat another's plan and can be dropped", repeats)
}

func causeLine(cause report.Cause, workDir string) string {
	place := ""
	if cause.File != "" {
		place = fmt.Sprintf(" at %s:%d", Relative(workDir, cause.File), cause.Line)
	}
	return fmt.Sprintf("%d failing%s: %s", len(cause.Cells), place, cause.Message)
}

func triggerLine(trigger report.Trigger) string {
	line := cmp.Or(strings.Join(trigger.Options, " "), "no option at all")
	if len(trigger.Defaults) > 0 {
		line += ", with the default " + strings.TrimSpace(strings.ReplaceAll(strings.Join(trigger.Defaults, " ")+" ", "= ", `="" `))
	}
	return line
}

// WriteMarkdown writes a matrix as a job summary.
func WriteMarkdown(to io.Writer, m report.Matrix, workDir string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "### ortbuild matrix: %s%s\n\n", tally(m), redundancy(m))
	for _, cause := range m.Causes {
		fmt.Fprintf(&text, "- %s\n", markdownText(causeLine(cause, workDir)))
		for _, trigger := range cause.Triggers {
			fmt.Fprintf(&text, "  - caused by: %s\n", markdownText(triggerLine(trigger)))
		}
	}
	text.WriteString("\n| Cell | Result | Time | Cache hits | Artifacts |\n|---|---|--:|--:|---|\n")
	for _, cell := range m.Cells {
		for _, column := range cellColumns(cell) {
			text.WriteString("| " + markdownText(column) + " ")
		}
		text.WriteString("|\n")
	}
	_, err := io.WriteString(to, text.String()+"\n")
	return err
}

// markdownText makes text one line in which nothing is markup, a link or a mention.
func markdownText(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&#~!@:$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// WriteJUnit writes a matrix as a test suite with a case to a cell.
func WriteJUnit(to io.Writer, m report.Matrix) error {
	type failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Seconds float64  `xml:"time,attr"`
		Failure *failure `xml:"failure"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: "ortbuild matrix", Tests: len(m.Cells), Failures: m.Failed()}
	for _, cell := range m.Cells {
		one := testCase{Name: cell.Name, Class: "matrix", Seconds: cell.Seconds}
		if cell.Result != report.CellOK {
			one.Failure = &failure{Message: cell.Result, Text: stripColour(cell.Error)}
		}
		suite.Cases = append(suite.Cases, one)
	}
	document, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(to, "%s%s\n", xml.Header, document)
	}
	return err
}
