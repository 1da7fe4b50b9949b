fields:
  name: {type: text, required: true}
  phone: {type: phone, aliases: [tel, telephone]}
  country: country
