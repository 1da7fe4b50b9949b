# Job postings. An alias that stands earlier wins where a record has several.
id: [_source, url, title, company, place]
# When `deburr init` chooses this preset.
fits:
  fields: [title]
  typed: []
  never: [price, vehicle, reviews]
  signs:
    - {has: [job, job_url, pay_range]}
    - {field: salary}
    - {field: employment_type}
    - {field: company, has: [posted, closes, workplace]}
fields:
  title:
    type: text
    required: true
    aliases: [<job>, <title>]
  company:
    type: text
    on_error: blank
    aliases: [<company>]
  place:
    type: text
    on_error: blank
    aliases: [<workplace>, <place>]
  salary:
    type: money
    parts: [max, per, bound]
    gt: 0
    on_error: blank
    aliases: [<salary>]
  employment_type:
    type: category
    vocabulary: employment
    list: true
    separator: ","
    on_error: blank
    aliases: [<employment>]
  remote:
    type: category
    vocabulary: remote
    on_error: blank
    aliases: [<remote>]
  posted:
    type: date
    parts: [bound]
    on_error: blank
    aliases: [<posted>]
  closes:
    type: date
    tense: future
    on_error: blank
    aliases: [<closes>]
  url:
    type: url
    on_error: blank
    aliases: [<job_url>, <url>]
