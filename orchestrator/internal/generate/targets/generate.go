package targets

import (
	"io/fs"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
)

// generation is one file that a file(GENERATE) writes.
type generation struct {
	*model.GeneratedFile
	ctx  genex.Context
	path string
	sum  digest.Digest // of its content, once that is known
}

// generateFiles writes the files of file(GENERATE). All are named before any is
// filled in, because one's content may ask about a target that has another among its sources.
func (p *Project) generateFiles() {
	var pending []generation
	for _, file := range p.Model.Generated {
		pending = append(pending, p.generations(file)...)
	}
	contents, writers := map[string]string{}, map[string]*model.GeneratedFile{}
	for _, g := range pending {
		if first := writers[g.path]; first != nil && first != g.GeneratedFile {
			p.Fail(diag.Errorf(g.Origin, "two calls of file(GENERATE) write %s", g.path).WithNote("the other is at %s", first.Origin))
			continue
		}
		writers[g.path] = g.GeneratedFile
		content := p.Eval(g.ctx, g.Content)
		if g.Newline != "" {
			content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\n", g.Newline)
		}
		if earlier, written := contents[g.path]; written && earlier != content {
			p.Fail(diag.Errorf(g.Origin, "file(GENERATE) would write %s more than once, with different content", g.path).
				WithHint("put what the content depends on, such as $<COMPILE_LANGUAGE>, in the file's name too"))
		} else if !written && !p.Failed() {
			if err := p.Disk.WriteFile(g.path, []byte(content), fs.FileMode(g.Mode)); err != nil {
				p.Failf(g.Origin, "cannot write %s: %w", g.path, err)
			}
		}
		contents[g.path], g.sum = content, digest.Strings(content)
		p.generated = append(p.generated, g)
	}
}

// CheckGenerated fails if the configurations of a project give a file of file(GENERATE) different contents.
func CheckGenerated(configurations []*Project) error {
	sums := map[string]digest.Digest{}
	for _, p := range configurations {
		for _, g := range p.generated {
			if earlier, written := sums[g.path]; written && earlier != g.sum {
				return diag.Errorf(g.Origin, "file(GENERATE) would write %s for several configurations, with different content", g.path).
					WithHint("put $<CONFIG> in the file's name too")
			}
			sums[g.path] = g.sum
		}
	}
	return nil
}

// generations returns what one call writes: a file for each language, which are usually the same file.
func (p *Project) generations(file *model.GeneratedFile) []generation {
	ctx := p.Context(file.Dir)
	ctx.Origin = file.Origin
	if file.Target != "" {
		ctx.Head = file.Dir.FindTarget(file.Target)
		if ctx.Head == nil {
			p.Failf(file.Origin, "file(GENERATE) names %q, which is not a target", file.Target)
		}
	}
	languages := p.Model.Languages
	if len(languages) == 0 {
		languages = []string{""}
	}
	var all []generation
	for _, ctx.Language = range languages {
		if file.Condition != "" {
			condition := p.Eval(ctx, file.Condition)
			if condition != "0" && condition != "1" {
				p.Failf(file.Origin, "the CONDITION of file(GENERATE) gives %q, not 0 or 1", condition)
			}
			if condition != "1" {
				continue
			}
		}
		path := p.Absolute(file.Dir.BinaryDir, p.Eval(ctx, file.Output))
		p.written[path] = true
		all = append(all, generation{GeneratedFile: file, ctx: ctx, path: path})
	}
	return all
}
